// The time of a call from Fortran with three fields of n x n x 1 points: in all, and over the same run from C++.
// The two alternate in short bursts, so that a busy machine slows both alike.
#include <benchmark/benchmark.h>

#include <chrono>
#include <cstddef>
#include <vector>

#include "fortran/callers.hpp"

namespace {

void overhead(benchmark::State& state, caller* fortran) {
    int const n = static_cast<int>(state.range(0));
    constexpr int calls = 100;
    std::vector<double> u(static_cast<std::size_t>(n + 4) * (n + 4));
    for (std::size_t point = 0; point < u.size(); ++point) u[point] = static_cast<double>(point * point % 17);
    std::vector<double> const nu(static_cast<std::size_t>(n) * n, 0.025);
    auto const nanoseconds = [&](caller* chosen, std::vector<double>& next) {
        auto const start = std::chrono::steady_clock::now();
        chosen(calls, n, next.data(), u.data(), nu.data());
        return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / calls;
    };
    std::vector<double> found(nu.size(), -1), expected(nu.size(), -2);
    double in_all = 0, in_cpp = 0;
    for ([[maybe_unused]] auto iteration : state) {
        in_all += nanoseconds(fortran, found);
        in_cpp += nanoseconds(from_cpp, expected);
    }
    if (found != expected) state.SkipWithError("Fortran and C++ disagree");
    state.counters["in_all_ns"] = {in_all, benchmark::Counter::kAvgIterations};
    state.counters["over_cpp_ns"] = {in_all - in_cpp, benchmark::Counter::kAvgIterations};
}

void repeated(benchmark::internal::Benchmark* each) {
    each->ArgName("n")->Arg(1)->Arg(4)->Iterations(5)->Repetitions(501)->ReportAggregatesOnly();
}

BENCHMARK_CAPTURE(overhead, by_sizes, from_fortran)->Apply(repeated);
BENCHMARK_CAPTURE(overhead, indices_and_stat, from_fortran_with_indices)->Apply(repeated);

}  // namespace

BENCHMARK_MAIN();
