// The traits of a backend that runs planned kernels, in packs, on threads of its own.
#pragma once

#include <isotach/backend/openmp/columns.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/team.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/points.hpp>

// nvcc's device pass would take the `constexpr` code on packs for device code.
#ifndef __CUDA_ARCH__
#include <isotach/backend/openmp/reduce.hpp>
#include <isotach/backend/openmp/run.hpp>
#endif

#include <type_traits>

namespace isotach {
namespace detail {

template <class Backend, class Traits = backend_traits<Backend>>
thread_team team_of(Backend const& executor, call_site site) {
    static_assert(std::is_same_v<typename Backend::memory_space, host_memory>,
                  "isotach: cpu_traits serve a backend in host_memory");
    int const threads = Traits::threads(executor);
    if (threads < 1) refuse(site, "a backend needs at least 1 thread; found %d", threads);
    executor.wait();  // For its loops, which may still be running.
    return {threads, &executor, [](void const* erased, int count, thread_task const& task) {
                Traits::in_parallel(*static_cast<Backend const*>(erased), count, task);
            }};
}

/// By one call of a visitor.
template <class Visit>
inline constexpr int points_visited = 1;
template <class Visit>
    requires requires { Visit::points_visited; }
inline constexpr int points_visited<Visit> = Visit::points_visited;

/// `for_each` on a backend's team.
template <class Backend, class... Dims, class Visit>
void visit_in_parallel(Backend const& executor, domain<Dims...> const& where, Visit const& visit) {
    thread_team const team = team_of(executor, {}).for_cost(16 * points_visited<Visit> * where.box.volume());
    tiling const tiles(where.box, {{where.size(Dims{})...}}, point<sizeof...(Dims)>::all(1), team.size);
    team.run([&](int thread, int count) {
        tiles.for_each(thread, count, 0, [&](auto const& part) { visit_points(part, visit); });
    });
}

template <class Backend>
struct threaded_traits {
    using machine = cpu;

    template <class Job>
    static void run([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work) {
#ifndef __CUDA_ARCH__
        threaded_job<Job>(work, team_of(executor, work.site)).run();
#endif
    }

    template <class Job>
    static index temporary_bytes([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work) {
#ifdef __CUDA_ARCH__
        return 0;
#else
        return threaded_job<Job>(work, team_of(executor, work.site)).scratch_bytes();
#endif
    }

    template <class Job, class Reduction>
    static void reduce([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work,
                       [[maybe_unused]] Reduction const& task) {
#ifndef __CUDA_ARCH__
        threaded_reduction<Job, Reduction>(work, task, team_of(executor, work.site)).run();
#endif
    }

    template <class Job>
    static void run_columns(Backend const& executor, Job const& work, call_site site) {
        run_columns_on_threads(work, team_of(executor, site), site);
    }
};

}  // namespace detail

/// A base of `backend_traits<Backend>`, which adds `threads(backend)` and `in_parallel(backend, threads, task)`.
template <class Backend>
struct cpu_traits : detail::threaded_traits<Backend> {};

}  // namespace isotach
