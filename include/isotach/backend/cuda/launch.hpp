// Launching a kernel, and the plain loop over points.
#pragma once

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace isotach::detail {

inline constexpr int threads_per_block = 128;

inline constexpr int warp_lanes = 32;

struct launch_shape {
    index threads;
    int block = threads_per_block;
    index shared_bytes = 0;

    constexpr launch_shape(index total) : threads(total) {}
    constexpr launch_shape(index total, int per_block, index shared)
        : threads(total), block(per_block), shared_bytes(shared) {}
};

template <class... Parameters>
void launch(void (*kernel)(Parameters...), launch_shape shape, cudaStream_t stream, call_site site,
            std::type_identity_t<Parameters>... parameters) {
    void* pointers[] = {&parameters...};
    auto const blocks = static_cast<unsigned>(ceil_divide<index>(shape.threads, shape.block));
    check_cuda(cudaLaunchKernel(reinterpret_cast<void const*>(kernel), blocks, shape.block, pointers,
                                static_cast<std::size_t>(shape.shared_bytes), stream),
               "launch a kernel", site);
}

inline int device_attribute(cudaDeviceAttr attribute, call_site site) {
    int device = 0;
    int found = 0;
    check_cuda(cudaGetDevice(&device), "find the device", site);
    check_cuda(cudaDeviceGetAttribute(&found, attribute, device), "describe the device", site);
    return found;
}

template <int Rank, class Visit>
__global__ void __launch_bounds__(threads_per_block)
    point_kernel(cell_grid<Rank> const grid, point<Rank> const corner, __grid_constant__ Visit const visit) {
    std::uint32_t const number = blockIdx.x * threads_per_block + threadIdx.x;
    if (number >= grid.count) return;
    auto const cell = grid.cell(number);
    point<Rank> at = corner;
    for (int axis = 0; axis != Rank; ++axis) at[axis] += cell[axis];
    visit_point(at, visit);
}

template <int Rank, class Visit>
void launch_points(box<Rank> const& bounds, Visit const& visit, cudaStream_t stream, call_site site) {
    if (bounds.empty()) return;
    for_each_part(bounds, most_points_per_launch, [&](box<Rank> const& part) {
        cell_grid<Rank> const grid(part.hi - part.lo);
        launch(point_kernel<Rank, Visit>, grid.count, stream, site, grid, part.lo, visit);
    });
}

}  // namespace isotach::detail
