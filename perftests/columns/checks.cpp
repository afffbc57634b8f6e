// What the checks of column kernels cost the example column_physics. Two copies of the model take the same steps in
// turn, one of them unchecked. It is built by g++ for openmp, or by nvcc for cuda.
#include "column_physics/model.hpp"

#include <benchmark/benchmark.h>

#include <array>
#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include "harness/device.hpp"

namespace {

using namespace examples::column_physics;  // NOLINT(google-build-using-namespace)

#ifdef __CUDACC__
using backend = iso::cuda;
constexpr int size = 512;
constexpr char const* prefix = "columns/gpu/";
#else
using backend = iso::openmp;
constexpr int size = 256;
constexpr char const* prefix = "columns/cpu/";
#endif

template <class Dim, class Body, int Registers>
constexpr auto without_checks(iso::column<Dim, Body, true, Registers>) {
    return iso::column<Dim, Body, false, Registers>(Dim{}, Body{});
}

}  // namespace

constexpr auto unchecked_condense = without_checks(condense);
constexpr auto unchecked_fall = without_checks(fall);

namespace {

constexpr std::array names{"condense", "fall", "diffuse", "step"};

/// The seconds of each run of each step, and of the whole step.
struct timed_model : model<backend> {
    std::vector<double> seconds[names.size()];

    timed_model() : model({}, size, 60) {}

    template <auto const& Condense, auto const& Fall>
    void timed_step(auto const& table) {
        backend const device;
        auto const time = [&](int n, auto const& run) {
            auto const start = std::chrono::steady_clock::now();
            run();
            device.wait();
            seconds[n].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
        };
        time(0, [&] { iso::run<Condense>(device, t.bounds(), iso::into(t, q), target, p, table, time_step); });
        time(1, [&] {
            iso::run<Fall>(device, t.bounds(), iso::into(q, ground, substeps), t, p, mass, time_step,
                           iso::scratch<double>());
        });
        time(2, [&] { iso::run<diffuse>(device, q.bounds(), iso::into(q), q, mass, time_step); });
        seconds[3].push_back(seconds[0].back() + seconds[1].back() + seconds[2].back());
    }
};

/// A step depends on the one before, so all are taken first, whatever the filter. Google Benchmark only reports them.
void register_times(timed_model const& timed, std::string const& mode) {
    for (int n = 0; char const* const name : names) {
        for (int round = 0; double const seconds : timed.seconds[n++]) {
            std::string const label = prefix + (name + ("/" + mode)) + "/round:" + std::to_string(round++);
            auto const report = [seconds](benchmark::State& state) {
                for ([[maybe_unused]] auto const iteration : state) state.SetIterationTime(seconds);
            };
            benchmark::RegisterBenchmark(label.c_str(), report)
                ->Iterations(1)
                ->UseManualTime()
                ->Unit(benchmark::kMicrosecond);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    auto table = iso::make_field<double>(backend{}, iso::domain(kelvin.range(150, 330)));
    iso::run<saturation_pressure>(backend{}, table.bounds(), iso::into(table), iso::position(kelvin));
    timed_model checked;
    timed_model unchecked;
    for (int step = 0; step < 61; ++step) {
        checked.timed_step<condense, fall>(table);
        unchecked.timed_step<unchecked_condense, unchecked_fall>(table);
    }
    if (checked.total_water() != unchecked.total_water()) {
        std::cerr << "the two models differ\n";
        return 1;
    }
    register_times(checked, "checked");
    register_times(unchecked, "unchecked");
    benchmark::RunSpecifiedBenchmarks();
} catch (iso::error const& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}
