// Registers every implementation as device/kernel/size/precision/family/variant/round:N.
// A round is one sample. The implementations of a case take turns, with its floor, so that a machine whose speed
// drifts treats them alike. isotach-perf takes the medians.
#include <benchmark/benchmark.h>
#include <omp.h>

#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <iostream>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <typeindex>
#include <variant>
#include <vector>

#include "harness/allocations.hpp"
#include "harness/array.hpp"
#include "harness/kernels.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_problem.hpp"
#include "harness/mesh_registry.hpp"
#include "harness/meshes.hpp"
#include "harness/problem.hpp"
#include "harness/registry.hpp"
#include "harness/target.hpp"

namespace perftests {
namespace {

constexpr int rounds = 11;

/// Keeps the latest problem, so that it is set up once, and only if a filter selects it.
class problem_cache {
public:
    template <class T>
    problem<T>& get(kernel<T> const& definition, shape size) {
        return hold<problem<T>>(definition, size);
    }

    template <class T>
    mesh_problem<T>& get(mesh_kernel<T> const& definition, shape size) {
        return hold<mesh_problem<T>>(definition, size);
    }

private:
    template <class Problem>
    Problem& hold(auto const& definition, shape size) {
        auto* const held = std::get_if<Problem>(&latest_);
        return held != nullptr && held->is(definition, size) ? *held : latest_.emplace<Problem>(definition, size);
    }

    std::variant<std::monostate, problem<double>, problem<float>, mesh_problem<double>, mesh_problem<float>> latest_;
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

void sample(benchmark::State& state, auto& task, shape size, auto const& candidate) {
    auto& fields = task.checked_fields(candidate);
    std::size_t runs = 0;
    std::function<void()> const run = [&] {
        candidate.run(fields);
        ++runs;
    };
    bool const is_launch = candidate.kernel == launch_kernel<double>.name;
    std::size_t allocations = 0;
    for ([[maybe_unused]] auto const iteration : state) {
        std::size_t const before = allocation_count();
        double const seconds = is_launch ? seconds_to_enqueue(run) : target::seconds_per_run(run, size.points());
        allocations += allocation_count() - before;
        state.SetIterationTime(seconds);
    }
    state.counters["allocations"] = static_cast<double>(allocations) / static_cast<double>(runs);
    state.counters["memory"] = task.memory(candidate);
    state.counters["bytes"] = task.bytes_moved();
}

void register_samples(suite& all, std::string const& prefix, auto const& definition, shape size, int round,
                      auto&& candidates) {
    problem_cache& cache = definition.name == floor_kernel<double>.name ? all.floors : all.problems;
    for (auto const& candidate : candidates) {
        if (candidate.kernel != definition.name) continue;
        auto const body = [&all, &cache, &definition, &candidate, size](benchmark::State& state) {
            try {
                sample(state, cache.get(definition, size), size, candidate);
            } catch (std::exception const& error) {
                all.has_failed = true;
                state.SkipWithError(error.what());
            }
        };
        std::string const name = prefix + candidate.name + "/round:" + std::to_string(round);
        benchmark::RegisterBenchmark(name.c_str(), body)->Iterations(1)->UseManualTime()->Unit(benchmark::kMicrosecond);
    }
}

std::string name_of(shape size) {
    return std::to_string(size.ni) + "x" + std::to_string(size.nj) + "x" + std::to_string(size.nk);
}

template <class T>
std::string prefix_of(std::string_view kernel_name, std::string const& size_name) {
    return target::name() + "/" + std::string(kernel_name) + "/" + size_name +
           (std::is_same_v<T, double> ? "/double/" : "/float/");
}

template <class T>
void register_case(suite& all, kernel<T> const& definition, shape size) {
    std::string const prefix = prefix_of<T>(definition.name, name_of(size));
    bool const has_floor = &definition != &launch_kernel<T>;
    for (int round = 0; round < rounds; ++round) {
        if (has_floor) register_samples(all, prefix, floor_kernel<T>, size, round, implementations<T>());
        register_samples(all, prefix, definition, size, round, implementations<T>());
    }
}

/// Where only one set of fields is kept at a time, its implementations finish their rounds before the next set's start.
template <class T>
void register_case(suite& all, mesh_kernel<T> const& definition, shape size, std::string const& size_name) {
    std::map<std::type_index, std::vector<mesh_implementation<T> const*>> groups;
    for (auto const& candidate : mesh_implementations<T>()) {
        if (candidate.kernel != definition.name) continue;
        groups[has_one_storage_at_a_time(size) ? candidate.storage_type : typeid(void)].push_back(&candidate);
    }
    std::string const prefix = prefix_of<T>(definition.name, size_name);
    for (int round = 0; auto const& [type, group] : groups) {
        for (int const end = round + rounds; round < end; ++round) {
            register_samples(all, prefix, floor_kernel<T>, size, round, implementations<T>());
            for (auto const* candidate : group) {
                register_samples(all, prefix, definition, size, round, std::span(candidate, 1));
            }
        }
    }
}

/// Its floor's three arrays are as large as all of its fields, so that a cache holds the same share of both.
void register_given_mesh(suite& all) {
    mesh const grid = meshes::given();
    shape const size{values_moved_per_level(grid) / 3, 1, sizes.front().nk};
    benchmark::AddCustomContext("mesh", std::to_string(grid.vertices()) + " vertices, " + std::to_string(grid.edges()) +
                                            " edges and " + std::to_string(size.nk) + " levels");
    register_case(all, given_nabla_kernel<double>, size, "mesh");
    register_case(all, given_nabla_kernel<float>, size, "mesh");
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
        register_case(all, nabla_kernel<double>, size, name_of(size));
        register_case(all, nabla_kernel<float>, size, name_of(size));
    }
    register_case(all, shuffled_nabla_kernel<double>, sizes.front(), name_of(sizes.front()));
    register_case(all, shuffled_nabla_kernel<float>, sizes.front(), name_of(sizes.front()));
    if (meshes::given_path() != nullptr) register_given_mesh(all);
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
    try {
        return perftests::run_benchmarks() ? 0 : 1;
    } catch (std::exception const& error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
