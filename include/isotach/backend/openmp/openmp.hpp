// The CPU backend: threads over tiles, and explicit vector packs along the first axis.
#pragma once

#include <isotach/backend/openmp/columns.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/threads.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/storage/allocator.hpp>

// nvcc's device pass would take the `constexpr` code on packs for device code.
#ifndef __CUDA_ARCH__
#include <isotach/backend/openmp/reduce.hpp>
#include <isotach/backend/openmp/run.hpp>
#endif

namespace isotach {

class openmp {
public:
    using memory_space = host_memory;

    /// Uses as many threads as OpenMP would at the time of each call.
    openmp() = default;

    explicit openmp(int threads, detail::call_site site = detail::call_site::here()) : threads_(threads) {
        if (threads < 1) detail::refuse(site, "the openmp backend needs at least 1 thread; found %d", threads);
    }

    int threads() const { return threads_ > 0 ? threads_ : detail::default_threads(); }

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit) const {
        if constexpr (sizeof...(Dims) == 0) {
            visit();
        } else if (!where.empty()) {
            int const team = detail::threads_for(16 * where.box.volume(), threads());
            detail::tiling const tiles(where.box, {{where.size(Dims{})...}}, detail::point<sizeof...(Dims)>::all(1),
                                       team);
            detail::in_parallel(team, [&](int thread, int count) {
                tiles.for_each(thread, count, 0, [&](auto const& part) { detail::visit_points(part, visit); });
            });
        }
    }

    void wait() const {}

private:
    int threads_ = 0;
};

template <>
struct detail::backend_traits<openmp> {
    using machine = cpu;
    using keeps_float_modes = void;

    template <class Job>
    static void run([[maybe_unused]] openmp const& executor, [[maybe_unused]] Job const& work) {
#ifndef __CUDA_ARCH__
        threaded_job<Job>(work, executor.threads()).run();
#endif
    }

    template <class Job>
    static index temporary_bytes([[maybe_unused]] openmp const& executor, [[maybe_unused]] Job const& work) {
#ifdef __CUDA_ARCH__
        return 0;
#else
        return threaded_job<Job>(work, executor.threads()).scratch_bytes();
#endif
    }

    template <class Job, class Reduction>
    static void reduce([[maybe_unused]] openmp const& executor, [[maybe_unused]] Job const& work,
                       [[maybe_unused]] Reduction const& task) {
#ifndef __CUDA_ARCH__
        threaded_reduction<Job, Reduction>(work, task, executor.threads()).run();
#endif
    }

    template <class Job>
    static void run_columns(openmp const& executor, Job const& work, call_site site) {
        run_columns_on_threads(work, executor.threads(), site);
    }
};

template <>
struct detail::allocator<openmp> : plain_allocator<openmp> {
    /// Puts each page near the thread that will work on it.
    template <class Backend>
    static buffer allocate(Backend const& executor, index bytes, unsigned char fill, char const* purpose,
                           call_site site) {
        buffer made = space::allocate(bytes, purpose, site);
        in_parallel(bytes < huge_page_bytes ? 1 : executor.threads(), [&](int thread, int threads) {
            index const share = ceil_divide<index>(bytes, threads);
            index const start = min_of(share * thread, bytes);
            space::fill(made.data() + start, fill, min_of(share, bytes - start), site);
        });
        return made;
    }
};

}  // namespace isotach
