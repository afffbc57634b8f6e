// The host time of a tiny run with the profiler off and on, and of the test that is all a run does for it when off.
// It ends with a profile of diffusion at the benchmarks' main size.
#include <benchmark/benchmark.h>

#include <iostream>
#include <isotach/profile/profiler.hpp>
#include <optional>

#include "harness/device.hpp"
#include "programs.hpp"

namespace perftests {
namespace {

#ifdef __CUDACC__
using tested_backend = iso::cuda;
#else
using tested_backend = iso::openmp;
#endif

struct problem {
    using cube = decltype(iso::domain{i.range(0, 1), j.range(0, 1), k.range(0, 1)});
    using field = iso::field<double, tested_backend::memory_space, cube>;

    problem(int width, int levels) : cells{i.range(0, width), j.range(0, width), k.range(0, levels)} {
        iso::copy(backend, iso::into(u), 1.0);
        iso::copy(backend, iso::into(nu), 0.025);
        step();
        backend.wait();
    }

    void step() { iso::run<diffusion>(backend, cells, iso::into(out), u, nu); }

    tested_backend backend;
    cube cells;
    field u = iso::make_field<double>(backend, cells.grown(2, i, j));
    field nu = iso::make_field<double>(backend, cells);
    field out = iso::make_field<double>(backend, cells);
};

void tiny_run(benchmark::State& state, bool is_on) {
    problem tiny(4, 1);
    std::optional<iso::profiler> profiler;
    if (is_on) profiler.emplace();
    for ([[maybe_unused]] auto iteration : state) tiny.step();
    tiny.backend.wait();
    if (profiler && profiler->rows().at(0).calls != state.iterations()) state.SkipWithError("calls are missing");
}

void hook_when_off(benchmark::State& state) {
    for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(iso::detail::is_observed());
}

void profile_diffusion() {
    problem large(512, 80);
    iso::profiler const profiler(large.backend);
    for (int n = 0; n < 20; ++n) large.step();
    std::cout << '\n' << profiler.table();
}

}  // namespace
}  // namespace perftests

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    if (!perftests::find_device()) return perftests::no_device;
    for (auto* const each : {benchmark::RegisterBenchmark("run/off", perftests::tiny_run, false),
                             benchmark::RegisterBenchmark("run/on", perftests::tiny_run, true),
                             benchmark::RegisterBenchmark("hook/off", perftests::hook_when_off)})
        each->MinTime(0.05)->Repetitions(11)->ReportAggregatesOnly();
    benchmark::RunSpecifiedBenchmarks();
    perftests::profile_diffusion();
}
