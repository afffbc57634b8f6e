// Launching a kernel, and the plain loop over points.
#pragma once

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

inline constexpr int threads_per_block = 128;

template <class... Parameters>
void launch(void (*kernel)(Parameters...), index threads, cudaStream_t stream, call_site site,
            std::type_identity_t<Parameters>... parameters) {
    void* pointers[] = {&parameters...};
    auto const blocks = static_cast<unsigned>(ceil_divide<index>(threads, threads_per_block));
    check_cuda(cudaLaunchKernel(reinterpret_cast<void const*>(kernel), blocks, threads_per_block, pointers, 0, stream),
               "launch a kernel", site);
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
