// Registers every implementation as device/kernel/size/precision/family/variant/round:N.
// A round is one sample. The implementations of a case take turns, with its floor, so that a machine whose speed
// drifts treats them alike. run.py takes the medians.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <iostream>
#include <string>
#include <type_traits>
#include <variant>

#include "harness/allocations.hpp"
#include "harness/array.hpp"
#include "harness/kernels.hpp"
#include "harness/problem.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "harness/target.hpp"

namespace perftests {
namespace {

constexpr int rounds = 11;

/// Keeps the latest problem, so that it is set up once, and only if a filter selects it.
class problem_cache {
public:
    template <class T>
    problem<T>& get(kernel<T> const& definition, shape size) {
        auto* const held = std::get_if<problem<T>>(&latest_);
        return held != nullptr && held->is(definition, size) ? *held : latest_.emplace<problem<T>>(definition, size);
    }

private:
    std::variant<std::monostate, problem<double>, problem<float>> latest_;
};

struct suite {
    problem_cache floors;
    problem_cache problems;
    bool has_failed = false;
};

double seconds_to_enqueue(std::function<void()> const& run) {
    // Far fewer than a CUDA queue holds, so that no call waits for the device.
    constexpr int calls = 200;
    constexpr int warm_up_calls = 20;
    for (int n = 0; n < warm_up_calls; ++n) run();
    target::wait();
    auto const start = std::chrono::steady_clock::now();
    for (int n = 0; n < calls; ++n) run();
    std::chrono::duration<double> const elapsed = std::chrono::steady_clock::now() - start;
    target::wait();
    return elapsed.count() / calls;
}

template <class T>
void sample(benchmark::State& state, problem_cache& cache, kernel<T> const& definition, shape size,
            implementation<T> const& candidate) {
    storage<T>& fields = cache.get(definition, size).checked_fields(candidate);
    std::size_t runs = 0;
    std::function<void()> const run = [&] {
        candidate.run(fields);
        ++runs;
    };
    bool const is_launch = &definition == &launch_kernel<T>;
    std::size_t allocations = 0;
    for ([[maybe_unused]] auto const iteration : state) {
        std::size_t const before = allocation_count();
        double const seconds = is_launch ? seconds_to_enqueue(run) : target::seconds_per_run(run, size.points());
        allocations += allocation_count() - before;
        state.SetIterationTime(seconds);
    }
    state.counters["allocations"] = static_cast<double>(allocations) / static_cast<double>(runs);
    state.counters["memory"] = cache.get(definition, size).memory(candidate);
    state.counters["bytes"] = static_cast<double>(size.points()) * definition.fields_moved * sizeof(T);
}

template <class T>
void register_samples(suite& all, std::string const& prefix, kernel<T> const& definition, shape size, int round) {
    problem_cache& cache = &definition == &floor_kernel<T> ? all.floors : all.problems;
    for (implementation<T> const& candidate : implementations<T>()) {
        if (candidate.kernel != definition.name) continue;
        auto const body = [&all, &cache, &definition, &candidate, size](benchmark::State& state) {
            try {
                sample(state, cache, definition, size, candidate);
            } catch (std::exception const& error) {
                all.has_failed = true;
                state.SkipWithError(error.what());
            }
        };
        std::string const name = prefix + candidate.name + "/round:" + std::to_string(round);
        benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
    }
}

template <class T>
void register_case(suite& all, kernel<T> const& definition, shape size) {
    std::string const prefix = target::name() + "/" + std::string(definition.name) + "/" + std::to_string(size.ni) +
                               "x" + std::to_string(size.nj) + "x" + std::to_string(size.nk) +
                               (std::is_same_v<T, double> ? "/double/" : "/float/");
    for (int round = 0; round < rounds; ++round) {
        if (&definition != &launch_kernel<T>) register_samples(all, prefix, floor_kernel<T>, size, round);
        register_samples(all, prefix, definition, size, round);
    }
}

bool run_benchmarks() {
    benchmark::AddCustomContext("threads", std::to_string(omp_get_max_threads()));
#ifdef PERFTESTS_GRIDTOOLS_VERSION
    benchmark::AddCustomContext("gridtools", PERFTESTS_GRIDTOOLS_VERSION);
#endif
    suite all;
    for (shape const size : sizes) {
        for (auto const& definition : kernels<double>) register_case(all, definition, size);
        for (auto const& definition : kernels<float>) register_case(all, definition, size);
    }
    register_case(all, launch_kernel<double>, launch_size);
    benchmark::RunSpecifiedBenchmarks();
    benchmark::Shutdown();
    return !all.has_failed;
}

}  // namespace
}  // namespace perftests

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
    try {
        benchmark::AddCustomContext("hardware", perftests::target::description());
    } catch (std::exception const& error) {
        constexpr int no_device = 77;
        std::cerr << "no usable device: " << error.what() << '\n';
        return no_device;
    }
    return perftests::run_benchmarks() ? 0 : 1;
}
