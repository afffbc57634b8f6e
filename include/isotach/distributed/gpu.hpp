// Ranks and GPUs: which one a rank takes, and whether MPI can read its memory.
#pragma once

#include <isotach/distributed/team.hpp>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif
#ifdef __NVCC__
#include <isotach/storage/device_errors.hpp>
#endif

namespace isotach {
namespace detail {

/// The macros only say how MPI was built.
inline bool takes_device_memory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    return MPIX_Query_cuda_support() != 0;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
    int answer = 0;
    return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &answer) == MPI_SUCCESS && answer != 0;
#else
    return false;
#endif
}

}  // namespace detail

#ifdef __NVCC__
/// Makes a GPU current by the caller's rank within its node. Without a GPU it does nothing.
inline void use_own_gpu(MPI_Comm comm, detail::call_site site = detail::call_site::here()) {
    int const place = rank_in_node(comm, site);
    together(
        comm,
        [&] {
            int count = 0;
            if (cudaGetDeviceCount(&count) == cudaSuccess && count > 0)
                detail::check_cuda(cudaSetDevice(place % count), "choose this rank's GPU", site);
        },
        site);
}
#endif

}  // namespace isotach
