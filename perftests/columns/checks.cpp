// What the checks of column kernels cost the example column_physics. Two copies of the model take the same steps in
// turn, one of them unchecked. It is built by g++ for openmp, or by nvcc for cuda.
#include "column_physics/model.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

namespace {

using namespace examples::column_physics;  // NOLINT(google-build-using-namespace)

#ifdef __CUDACC__
using backend = iso::cuda;
constexpr int size = 512;
#else
using backend = iso::openmp;
constexpr int size = 256;
#endif

template <class Dim, class Body>
constexpr auto without_checks(iso::column<Dim, Body>) {
    return iso::column(Dim{}, iso::unchecked, Body{});
}

}  // namespace

constexpr auto unchecked_condense = without_checks(condense);
constexpr auto unchecked_fall = without_checks(fall);

namespace {

/// The seconds of each run of each step.
struct timed_model : model<backend> {
    std::vector<double> seconds[3];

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
    }
};

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

}  // namespace

int main() try {
    auto table = iso::make_field<double>(backend{}, iso::domain{kelvin.range(150, 330)});
    iso::run<saturation_pressure>(backend{}, table.bounds(), iso::into(table), iso::position(kelvin));
    timed_model checked;
    timed_model unchecked;
    for (int step = 0; step < 61; ++step) {
        checked.timed_step<condense, fall>(table);
        unchecked.timed_step<unchecked_condense, unchecked_fall>(table);
    }
    if (checked.total_water() != unchecked.total_water()) return std::puts("The two models differ"), 1;

    std::puts("| Median of 61 steps | Checked, ms | Unchecked, ms | Ratio |\n|---|--:|--:|--:|");
    double sums[2]{};
    for (int n = 0; char const* const name : {"condense", "fall", "diffuse"}) {
        double const with = 1e3 * median(checked.seconds[n]);
        double const without = 1e3 * median(unchecked.seconds[n++]);
        sums[0] += with, sums[1] += without;
        std::printf("| %s | %.3f | %.3f | %.3f |\n", name, with, without, with / without);
    }
    std::printf("| The step | %.3f | %.3f | %.3f |\n", sums[0], sums[1], sums[0] / sums[1]);
} catch (iso::error const& failure) {
    return std::puts(failure.what()), 1;
}
