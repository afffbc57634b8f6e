// The launch of a group of scans, in which a thread takes one column through all of them. The values between the scans
// stay in shared memory, or go to global scratch when too few columns would fit a multiprocessor.
#pragma once

#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/scan.hpp>

#include <cstddef>
#include <cstdint>

namespace isotach::detail {

/// On a multiprocessor, for the values between scans to go to shared memory.
inline constexpr int least_scanning_warps = 3;

template <int Rank, class... Passes>
__global__ void __launch_bounds__(warp_lanes)
    scan_kernel(cell_grid<Rank> const grid, point<Rank> const corner, std::byte* const global,
                index const private_bytes, __grid_constant__ tuple<Passes...> const passes) {
    extern __shared__ double on_chip[];
    std::uint32_t const number = blockIdx.x * warp_lanes + threadIdx.x;
    if (number >= grid.count) return;
    auto const cell = grid.cell(number);
    point<Rank> at = corner;
    for (int axis = 0; axis < Rank; ++axis) at[axis] += cell[axis];
    std::byte* const memory =
        global != nullptr ? global + private_bytes * blockIdx.x : reinterpret_cast<std::byte*>(on_chip);
    passes.unpack([&](Passes const&... each) {
        (column_scan<typename Passes::kernel_type, typename Passes::arguments_type>::run(each, at, memory), ...);
    });
}

/// Whether a warp's `bytes` go to shared memory. If so, the kernel may now use as many.
inline bool claim_shared_memory(void const* kernel, index bytes, call_site site) {
    if (bytes == 0) return true;
    int const most = lesser(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, site),
                            device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, site) / least_scanning_warps -
                                device_attribute(cudaDevAttrReservedSharedMemoryPerBlock, site));
    if (bytes > most) return false;
    // Always the same limit, so that no thread lowers it under another's launch.
    if (bytes > device_attribute(cudaDevAttrMaxSharedMemoryPerBlock, site))
        check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
                   "grant shared memory", site);
    return true;
}

template <class First, class... Rest>
void launch_scans(index private_bytes, cudaStream_t stream, call_site site, First const& first, Rest const&... rest) {
    constexpr int rank = First::arguments_type::rank;
    constexpr int axis = First::kernel_type::row_axis;
    box<rank> columns = first.bounds();
    (columns.include(rest.bounds()), ...);
    if (columns.empty()) return;
    columns.hi[axis] = columns.lo[axis] + 1;

    auto* const kernel = scan_kernel<rank, First, Rest...>;
    bool const on_chip = claim_shared_memory(reinterpret_cast<void const*>(kernel), private_bytes, site);
    for_each_part(columns, most_points_per_launch, [&](box<rank> const& part) {
        cell_grid<rank> const grid(part.hi - part.lo);
        memory<device_memory>::scratch const global(
            on_chip ? 0 : private_bytes * ceil_divide<index>(grid.count, warp_lanes), stream, site);
        launch(kernel, {grid.count, warp_lanes, on_chip ? private_bytes : 0}, stream, site, grid, part.lo,
               global.data(), private_bytes, {first, rest...});
    });
}

}  // namespace isotach::detail
