// The launch of a group of scans, in which a thread takes one column through all of them. The values between the scans
// stay in shared memory, or go to global scratch when too few columns would fit a multiprocessor.
#pragma once

#include <isotach/backend/cuda/long_scan.hpp>
#include <isotach/backend/cuda/points.hpp>
#include <isotach/backend/cuda/scan.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// On a multiprocessor, for the values between scans to go to shared memory.
inline constexpr int min_scanning_warps = 3;

template <int Rank, class... Bound>
struct scan_task {
    static constexpr char const* what = "a scan";
    static constexpr bool is_long = (Bound::kernel_type::is_long_scan || ...);
    static constexpr bool is_single = ((widest_element<typename Bound::arguments_type> == 4) && ...);
    // Which leaves a thread every register, or 128 in a long scan of floats.
    static constexpr int max_threads = is_long && is_single ? 512 : 256, min_blocks = 1;
    static constexpr int preferred_threads = is_long ? max_threads : warp_lanes;

    static constexpr bool is_alone = sizeof...(Bound) == 1;
    template <class One>
    using long_scan_for = long_scan<typename One::kernel_type, typename One::arguments_type, is_alone>;

    point_grid<Rank> grid;
    warp_scratch scratch;
    tuple<Bound...> passes;
    bool is_shared;

    scan_task(point_grid<Rank> const& columns, warp_scratch memory, Bound const&... each)
        : grid(columns), scratch(memory), passes(each...), is_shared((can_share(each) && ...)) {}

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        std::uint32_t const number = thread_number(thread_block);
        if (number >= grid.count) return;
        point<Rank> const at = grid.point_of(number);
        std::byte* const memory = scratch.of_thread(number);
        passes.unpack([&](Bound const&... each) { (take(each, at, memory), ...); });
    }

private:
    template <class One>
    static bool can_share([[maybe_unused]] One const& work) {
        if constexpr (One::kernel_type::is_long_scan)
            return long_scan_for<One>::can_share(work);
        else
            return true;
    }

    template <class One>
    __device__ __forceinline__ void take(One const& work, point<Rank> const& at, std::byte* memory) const {
        if constexpr (One::kernel_type::is_long_scan)
            long_scan_for<One>::run(work, at, memory, is_shared);
        else
            column_scan<typename One::kernel_type, typename One::arguments_type>::run(work, at, memory);
    }
};

template <class First, class... Rest>
void launch_scans(gpu_call const& call, tile_size tile, index private_bytes, First const& first, Rest const&... rest) {
    constexpr int rank = First::arguments_type::rank;
    constexpr int axis = First::kernel_type::row_axis;
    using task = scan_task<rank, First, Rest...>;
    box<rank> columns = first.bounds();
    (columns.extend(rest.bounds()), ...);
    if (columns.empty()) return;
    auto const levels = static_cast<double>(columns.size(axis));
    columns.hi[axis] = columns.lo[axis] + 1;

    for_each_part(columns, call.max_points(), [&](box<rank> const& part) {
        point_grid<rank> const grid(part);
        launcher<task> const launch(call, grid.count, threads_in_block(call, tile, task::max_threads),
                                    {private_bytes, min_scanning_warps});
        auto const global = call.borrow(launch.scratch_bytes());
        launch.run({grid, {global.data(), launch.plan().warp_bytes}, first, rest...}, levels);
    });
}

}  // namespace isotach::detail
