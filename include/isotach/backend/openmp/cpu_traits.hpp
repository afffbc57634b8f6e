// The traits of a backend that runs planned kernels, in packs, on threads of its own.
#pragma once

#include <isotach/backend/openmp/columns.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/team.hpp>
#include <isotach/kernel/backend.hpp>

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

}  // namespace detail

/// A base of `backend_traits<Backend>`, which adds `threads(backend)` and `in_parallel(backend, threads, task)`.
template <class Backend>
struct cpu_traits {
    using machine = detail::cpu;

    template <class Job>
    static void run([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work) {
#ifndef __CUDA_ARCH__
        detail::threaded_job<Job>(work, detail::team_of(executor, work.site)).run();
#endif
    }

    template <class Job>
    static index temporary_bytes([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work) {
#ifdef __CUDA_ARCH__
        return 0;
#else
        return detail::threaded_job<Job>(work, detail::team_of(executor, work.site)).scratch_bytes();
#endif
    }

    template <class Job, class Reduction>
    static void reduce([[maybe_unused]] Backend const& executor, [[maybe_unused]] Job const& work,
                       [[maybe_unused]] Reduction const& task) {
#ifndef __CUDA_ARCH__
        detail::threaded_reduction<Job, Reduction>(work, task, detail::team_of(executor, work.site)).run();
#endif
    }

    template <class Job>
    static void run_columns(Backend const& executor, Job const& work, detail::call_site site) {
        detail::run_columns_on_threads(work, detail::team_of(executor, site), site);
    }
};

}  // namespace isotach
