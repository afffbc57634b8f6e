// The only place that names OpenMP itself, so that a model which never uses this backend needs no -fopenmp.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>

#ifdef _OPENMP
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

/// Ends the caller's idle threads. A child of `fork` has none of them, and libgomp would wait for them there for ever.
inline void release_threads() {
#ifdef _OPENMP
    omp_pause_resource_all(omp_pause_soft);
#endif
}

/// Calls `work(thread, threads)` on each of at most `threads` threads; a nested region may get fewer.
template <class Work>
void in_parallel([[maybe_unused]] int threads, [[maybe_unused]] Work const& work) {
#if defined(_OPENMP)
    if (threads == 1) return work(0, 1);
#pragma omp parallel num_threads(threads)
    work(omp_get_thread_num(), omp_get_num_threads());
#elif !defined(__CUDA_ARCH__)
    static_assert(never<Work>, "isotach: the openmp backend needs -fopenmp; linking isotach::isotach adds it");
#endif
}

/// All threads or one, since libgomp ends and restarts threads when the size of the team changes. `cost` counts
/// additions; waking a team takes about as long as this many in packs.
constexpr int threads_for(double cost, int threads) { return cost < 100000 ? 1 : threads; }

}  // namespace isotach::detail
