// The only place that names OpenMP itself, so that a model which never uses this backend needs no -fopenmp.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/number.hpp>

#ifdef _OPENMP
#include <isotach/backend/openmp/deputy.hpp>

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

/// A nested region may get fewer than `threads`.
template <class Task>
void start_openmp_threads([[maybe_unused]] int threads, [[maybe_unused]] Task const& task) {
#if defined(_OPENMP)
    auto const as_team = [&] {
#pragma omp parallel num_threads(threads)
        task(omp_get_thread_num(), omp_get_num_threads());
    };
    if (!deputy::is_needed() || omp_in_parallel() != 0)
        as_team();
    else if (!deputy::run(as_team))
        task(0, 1);
#elif !defined(__CUDA_ARCH__)
    static_assert(never<Task>, "isotach: the openmp backend needs -fopenmp; linking isotach::isotach adds it");
#endif
}

}  // namespace isotach::detail
