// The wall time of a time step on 64 x 64 x 60 points, where launches cost more than kernels: direct, and replayed from
// a CUDA graph of two steps.
#include <benchmark/benchmark.h>

#include <chrono>
#include <functional>
#include <iostream>
#include <utility>
#include <vector>

#include "harness/device.hpp"
#include "programs.hpp"

namespace perftests {

inline constexpr iso::stencil wavy = [](auto x, auto y, auto z) {
    return 0.01 * ((x() * x() + 7 * y() + x() * y() * z()) % 101);
};
inline constexpr auto column_sum = iso::scan(iso::forward(k), identity, [](auto below, auto u) { return below + u(); });
inline constexpr iso::stencil damp = [](auto u, auto column, auto energy, auto dt) {
    return u() - dt() * (1e-4 * column() + 1e-8 * energy() * u());
};

/// The columns' sums are a temporary.
inline constexpr auto damped = [](auto u, auto energy, auto dt) {
    return damp(u, iso::last_level(k, column_sum(u)), energy, dt);
};

namespace {

constexpr int rounds = 21, pairs_a_round = 100;

using cube = decltype(iso::domain{i.range(0, 1), j.range(0, 1), k.range(0, 1)});
using field = iso::field<double, iso::device_memory, cube>;
using single = iso::field<double, iso::device_memory, iso::domain<>>;

class model {
public:
    explicit model(iso::cuda const& gpu) : gpu_(gpu) {
        iso::run<wavy>(gpu_, cells_, iso::into(u_), iso::position(i), iso::position(j), iso::position(k));
        iso::copy(gpu_, iso::into(dt_), 0.1);
        wrap(u_);
    }

    /// A step swaps the fields five times, so it takes two to bring them back.
    void two_steps() {
        for (int step = 0; step < 2; ++step) {
            for (int substep = 0; substep < 4; ++substep) {
                iso::run<diffusion>(gpu_, cells_, iso::into(next_), u_, 0.01);
                swap(u_, next_);
                wrap(u_);
            }
            iso::reduce<product>(gpu_, cells_, iso::into(energy_), iso::op::sum, u_, u_);
            iso::run<damped>(gpu_, cells_, iso::into(next_), u_, energy_, dt_);
            swap(u_, next_);
            wrap(u_);
        }
    }

    std::vector<double> values() const {
        std::vector<double> all(cells_.size());
        iso::copy(gpu_, iso::into(iso::view(all.data(), cells_, {1, 64, 64 * 64})), u_);
        gpu_.wait();
        return all;
    }

private:
    void wrap(field& u) const { iso::fill_halo(gpu_, cells_, iso::into(u), iso::periodic(i), iso::periodic(j)); }

    iso::cuda gpu_;
    // nvcc 13.0 crashes on braces here.
    cube cells_ = cube(i.range(0, 64), j.range(0, 64), k.range(0, 60));
    field u_ = iso::make_field<double>(gpu_, cells_.grown(2, i, j), "u");
    field next_ = iso::make_field<double>(gpu_, cells_.grown(2, i, j), "next");
    single energy_ = iso::make_field<double>(gpu_, iso::domain{}, "energy");
    single dt_ = iso::make_field<double>(gpu_, iso::domain{}, "dt");
};

void add_benchmark(char const* name, iso::cuda const& gpu, std::function<void()> const& two_steps) {
    auto const sample = [=](benchmark::State& state) {
        for ([[maybe_unused]] auto const iteration : state) {
            auto const start = std::chrono::steady_clock::now();
            for (int n = 0; n < pairs_a_round; ++n) two_steps();
            gpu.wait();
            std::chrono::duration<double> const elapsed = std::chrono::steady_clock::now() - start;
            state.SetIterationTime(elapsed.count() / (2 * pairs_a_round));
        }
    };
    benchmark::RegisterBenchmark(name, sample)
        ->Iterations(1)
        ->Repetitions(rounds)
        ->DisplayAggregatesOnly()
        ->UseManualTime()
        ->Unit(benchmark::kMicrosecond);
}

bool run_benchmarks() {
    iso::cuda const gpu;
    model direct(gpu);
    model replayed(gpu);
    std::vector<double> const start = direct.values();
    auto const graph = gpu.capture([&] { replayed.two_steps(); });
    for (int n = 0; n < 50; ++n) {
        direct.two_steps();
        graph.replay();
    }
    if (std::vector<double> const expected = direct.values(); expected == start || replayed.values() != expected) {
        std::cerr << "50 replays of two steps do not give the result of 100 direct steps\n";
        return false;
    }
    add_benchmark("gpu/time_step/64x64x60/double/direct", gpu, [&] { direct.two_steps(); });
    add_benchmark("gpu/time_step/64x64x60/double/replayed", gpu, [&] { graph.replay(); });
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return true;
}

}  // namespace
}  // namespace perftests

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    return perftests::run_benchmarks() ? 0 : 1;
}
