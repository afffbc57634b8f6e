// Ranks and GPUs: which one a rank takes, and whether MPI can read its memory.
#pragma once

#include <isotach/core/environment.hpp>
#include <isotach/distributed/rank_group.hpp>
#ifdef __NVCC__
#include <isotach/storage/device_errors.hpp>
#endif

namespace isotach {
namespace detail {

/// MPI's own queries say how it was built, but not whether the transport in use takes device memory, so only the user's
/// word counts. Cray's MPICH has a switch for that, and does not start if it cannot obey.
inline bool takes_device_memory(call_site site) {
#ifdef CRAY_MPICH_VERSION
    if (environment("ISOTACH_GPU_AWARE_MPI").empty()) return environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
#endif
    return is_switched_on("ISOTACH_GPU_AWARE_MPI", site);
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
