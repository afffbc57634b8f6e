// The only place that names OpenMP itself, so that a model which never uses this backend needs no -fopenmp.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>

#ifdef _OPENMP
#include <isotach/backend/openmp/deputy.hpp>
#include <isotach/core/float_modes.hpp>

#include <omp.h>
#endif

namespace isotach::detail {

inline int default_threads() {
#ifdef _OPENMP
    return omp_get_max_threads();
#else
    return 1;
#endif
}

/// Calls `work(thread, threads)` on each of at most `threads` threads; a nested region may get fewer.
template <class Work>
void in_parallel([[maybe_unused]] int threads, [[maybe_unused]] Work const& work) {
#if defined(_OPENMP)
    if (threads == 1) return work(0, 1);
    auto const as_team = [&] {
#pragma omp parallel num_threads(threads)
        {
            default_float_modes const modes;
            work(omp_get_thread_num(), omp_get_num_threads());
        }
    };
    if (!deputy::is_needed() || omp_in_parallel() != 0)
        as_team();
    else if (!deputy::run(as_team))
        work(0, 1);
#elif !defined(__CUDA_ARCH__)
    static_assert(never<Work>, "isotach: the openmp backend needs -fopenmp; linking isotach::isotach adds it");
#endif
}

/// All threads or one, since libgomp ends and restarts threads when the size of the team changes. `cost` counts
/// additions; waking a team takes about as long as this many in packs.
constexpr int threads_for(double cost, int threads) { return cost < 100000 ? 1 : threads; }

}  // namespace isotach::detail
