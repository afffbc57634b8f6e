// The fused kernel. A thread computes one register tile, a few points wide and several rows high. On owning fields each
// of its rows is one aligned vector, and costly stages come from neighbouring lanes by shuffle; a warp's outer lanes
// then only serve the others.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/take_tiles.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// How a box is dealt to threads. A work item is a stack of `Stack` register tiles, one for each of as many warps,
/// which then share rows in their cache. Each row of work items starts and ends with work items for the halo lanes, if
/// there are any.
template <class Tiled, int Stack, int Rank>
struct tile_grid {
    static constexpr int before = -Tiled::order.lanes.lo[0];
    static constexpr int after = Tiled::order.lanes.last(0);
    static constexpr int useful_lanes = warp_lanes - before - after;

    int skew;  // Points along x between the first work item and the domain.
    int length, height;
    work_grid<Rank, Tiled::row_axis> work_items;

    explicit tile_grid(box<Rank> const& bounds)
        : skew(static_cast<int>(floor_modulo<index>(bounds.lo[0], Tiled::width)) + before * Tiled::width),
          length(static_cast<int>(bounds.size(0))),
          height(static_cast<int>(bounds.size(Tiled::row_axis))),
          work_items(count_work_items(bounds.hi - bounds.lo)) {}

    index threads() const {
        return ceil_divide<index>(work_items.count - before - after, useful_lanes) * warp_lanes * Stack;
    }

private:
    point<Rank> count_work_items(point<Rank> sizes) const {
        sizes[0] = ceil_divide(skew + length, Tiled::width) + after;
        sizes[Tiled::row_axis] = ceil_divide(height, Tiled::rows * Stack);
        return sizes;
    }
};

template <class Tiled, int Stack, int Resident, class Bound, class Arguments = typename Bound::arguments_type>
struct tile_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_threads = 128;
    static constexpr int max_threads = Resident, min_blocks = 1;
    using grid_type = tile_grid<Tiled, Stack, Arguments::rank>;

    grid_type grid;
    Bound work;
    bool is_short;  // Whether 32 bits hold its distances. A kernel that is bound by arithmetic gains by that.

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        constexpr int row_axis = Tiled::row_axis;

        std::uint32_t const warp = thread_number(thread_block) / warp_lanes;
        std::uint32_t const lane = threadIdx.x % warp_lanes;
        std::uint32_t const number = warp / Stack * grid_type::useful_lanes + lane;
        auto work_item = grid.work_items.work_item(min_of(number, grid.work_items.count - 1));
        work_item[0] = work_item[0] * Tiled::width - grid.skew;
        work_item[row_axis] = (work_item[row_axis] * Stack + static_cast<int>(warp % Stack)) * Tiled::rows;

        bool stores = number < grid.work_items.count && work_item[row_axis] < grid.height;
        if constexpr (grid_type::useful_lanes == warp_lanes) {
            if (!stores) return;
        } else {
            // Shuffles need every lane, so an idle one works on rows that exist.
            if (!__any_sync(~0U, stores)) return;
            stores &= lane - grid_type::before < grid_type::useful_lanes;
            work_item[row_axis] = min_of(work_item[row_axis], grid.height - 1);
        }

        if constexpr (is_rich_in_divisions<Tiled>) {
            auto const arguments = with_short_strides(work.arguments);
            if (is_short && take<lane_for<true>>(arguments, cursor_nearby(arguments, work_item), work_item, stores))
                return;
        }
        take<one_lane>(work.arguments, work.arguments.at(lengthened(work_item)), work_item, stores);
    }

private:
    template <class Lanes, class Own>
    __device__ __forceinline__ bool take(Own const& arguments, typename Own::cursor_type const& cursor,
                                         offset<Own::rank> const& work_item, bool stores) const {
        using access = thread_access<Tiled::width, Tiled::row_axis, Lanes>;
        access const thread{min_of(Tiled::rows, grid.height - work_item[Tiled::row_axis]), -work_item[0],
                            stores ? grid.length - work_item[0] : 0};
        return take_tiles<Tiled, 1, (grid_type::useful_lanes < warp_lanes)>(arguments, work.guards, [&](int) {
            return placed_tile<Own, access>{cursor, work.bounds().lo + lengthened(work_item), thread, true};
        });
    }
};

template <class Tiled, int Stack, int Resident, class Bound>
void launch_tiles(gpu_call const& call, Bound const& work, tile_size tile) {
    constexpr int rank = Bound::arguments_type::rank;
    for_each_part(work.bounds(), call.max_points(), [&](box<rank> const& part) {
        tile_grid<Tiled, Stack, rank> const grid(part);
        Bound const own = work.on(part);
        launcher<tile_task<Tiled, Stack, Resident, Bound>>(call, grid.threads(), threads_in_block(call, tile, Resident))
            .run({grid, own, is_rich_in_divisions<Tiled> && own.has_short_strides()});
    });
}

}  // namespace isotach::detail
