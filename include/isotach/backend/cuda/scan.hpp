// The kernel for a group of scans. A thread takes one column through all of them, a block of levels at a time, and
// loads the next block before it computes this one. The values between the scans stay in shared memory, or go to
// global scratch when too few columns would fit a multiprocessor.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/block.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#ifndef ISO_L2
#define ISO_L2 8
#endif
#ifndef ISO_BACK
#define ISO_BACK 1
#endif
#ifndef ISO_R
#define ISO_R 8
#endif
#ifndef ISO_W
#define ISO_W 112
#endif

namespace isotach::detail {

/// Measured on an NVIDIA H200.
struct gpu_scans {
    static constexpr int most_levels = ISO_R;
    static constexpr int block_words = ISO_W;   // Of 32 bits, that a block loads. Two blocks are in registers at once.
    static constexpr int prefetch_ahead = ISO_L2;  // Levels between a prefetch and its load.
    static constexpr int block_cost = 1000;
    static constexpr int least_warps = 3;  // On a multiprocessor, for shared memory to beat global scratch.
};

template <class Kernel, int Words, int Levels = gpu_scans::most_levels>
constexpr int levels_in_block() {
    constexpr auto const& order = blocked<Kernel, 1, Levels, 0, 0>::order;
    if constexpr (Levels == 1 ||
                  (order.fits && Words * order.loads <= gpu_scans::block_words && order.cost <= gpu_scans::block_cost))
        return Levels;
    else
        return levels_in_block<Kernel, Words, Levels / 2>();
}

template <class Member, class Cursor>
__device__ __forceinline__ void place_private(Member const&, Cursor&, std::byte*, index) {}

template <class T, class... Strides>
__device__ __forceinline__ void place_private(private_member<T, Strides...> const& data, T*& cursor, std::byte* memory,
                                              index level) {
    cursor = reinterpret_cast<T*>(memory + data.start) + threadIdx.x + level * (Strides::value + ...);
}

/// Asks the L2 cache for the levels of an input that lie from `First` to `Last` levels along the course.
template <class Kernel, int First, int Last, class Member, class Cursor>
__device__ __forceinline__ void prefetch_levels(Member const& data, Cursor const& cursor) {
    if constexpr (std::is_pointer_v<Cursor> && std::is_same_v<typename Member::template stride_type<Kernel::row_axis>, index>) {
        index const step = item<Kernel::row_axis>(data.strides) * Kernel::direction;
        Cursor at = cursor + step * First;
#pragma unroll
        for (int level = First; level <= Last; ++level, at += step) asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
    }
}

template <class Block>
__device__ __forceinline__ void load_block(Block const& next) {
    if (next.template is_inside<false>())
        next.untested().template perform<true, false>();
    else
        next.template perform<true, false>();
}

template <class Kernel, class Arguments, int... M>
__device__ __forceinline__ void scan_column(pass<Kernel, Arguments> const& work, point<Arguments::rank> at,
                                            std::byte* memory, std::integer_sequence<int, M...>) {
    constexpr course way{Kernel::row_axis, Kernel::direction};
    constexpr int levels = levels_in_block<Kernel, widest_element<Arguments> / 4>();
    using shaped = blocked<Kernel, 1, levels, 0, 0>;
    using access = thread_access<1, way.axis>;
    using one_block = block<shaped, Arguments, access>;
    using dimension = mp::mp_at_c<typename Arguments::domain_type, way.axis>;

    at[way.axis] = work.bounds().lo[way.axis];
    if (!work.bounds().contains(at)) return;
    if (way.direction < 0) at[way.axis] = work.bounds().hi[way.axis] - levels;
    point<Arguments::rank> const from_corner = at - work.bounds().lo;
    auto cursor = work.arguments.at(from_corner);
    (place_private(item<M>(work.arguments.members), item<M>(cursor.each), memory, from_corner[way.axis]), ...);

    access const thread{levels, 0, 1};
    typename one_block::placing_type place(work.fences, at);
    carried<shaped, one_lane> states{};
    locals<shaped, one_lane> ahead{};
    // The first round only loads.
#pragma unroll 1
    for (int loaded = 0, count = static_cast<int>(work.bounds().size(way.axis)); loaded < count + levels; loaded += levels) {
        auto held = ahead;
        if (loaded < count) load_block(one_block{work.arguments, cursor, thread, place, ahead, states});
        // A prefetch outside an allocation is very slow.
        constexpr int first = gpu_scans::prefetch_ahead - (way.direction < 0 ? levels - 1 : 0);
        if (ISO_L2 > 0 && loaded + gpu_scans::prefetch_ahead + levels <= count && (ISO_BACK || way.direction > 0))
            ((M >= Kernel::target_count
                  ? prefetch_levels<Kernel, first, first + levels - 1>(item<M>(work.arguments.members), item<M>(cursor.each))
                  : void()),
             ...);
        if (loaded > 0) {
            auto const behind = cursor + work.arguments.stride(dimension{}) * (-levels * way.direction);
            auto behind_place = place;
            behind_place.corner[way.axis] -= static_cast<std::uint32_t>(levels * way.direction);
            one_block const current{work.arguments, behind, thread, behind_place, held, states};
            current.template perform<false, true>();
            if (current.template is_inside<true>())
                current.untested().store();
            else
                current.store();
        }
        cursor = cursor + work.arguments.stride(dimension{}) * (levels * way.direction);
        place.corner[way.axis] += static_cast<std::uint32_t>(levels * way.direction);
    }
}

template <int Rank, class... Passes>
__global__ void __launch_bounds__(warp_lanes)
    scan_kernel(cell_grid<Rank> const grid, point<Rank> const corner, std::byte* const global, index const private_bytes,
                __grid_constant__ tuple<Passes...> const passes) {
    extern __shared__ double on_chip[];
    std::uint32_t const number = blockIdx.x * warp_lanes + threadIdx.x;
    if (number >= grid.count) return;
    auto const cell = grid.cell(number);
    point<Rank> at = corner;
    for (int axis = 0; axis < Rank; ++axis) at[axis] += cell[axis];
#ifdef ISO_SHARED
    std::byte* const memory = reinterpret_cast<std::byte*>(on_chip);
#else
    std::byte* const memory = global != nullptr ? global + private_bytes * blockIdx.x : reinterpret_cast<std::byte*>(on_chip);
#endif
    passes.unpack([&](Passes const&... each) {
        (scan_column(each, at, memory, std::make_integer_sequence<int, Passes::arguments_type::size>{}), ...);
    });
}

/// Whether a warp's `bytes` go to shared memory. If so, the kernel may now use as many.
inline bool claim_shared_memory(void const* kernel, index bytes, call_site site) {
    if (bytes == 0) return true;
    int const most = lesser(device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, site),
                            device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor, site) / gpu_scans::least_warps -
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
        launch(kernel, {grid.count, warp_lanes, on_chip ? private_bytes : 0}, stream, site, grid, part.lo, global.data(),
               private_bytes, {first, rest...});
    });
}

}  // namespace isotach::detail
