// The kernel with windows. A thread slides its register tile along a strip of rows, and keeps the last rows of each
// windowed stage and of what it loads in registers. Neighbours along x come by shuffle, so a warp's outer lanes only
// serve the others.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/take_tiles.hpp>
#include <isotach/core/type_at.hpp>

#include <cmath>
#include <cstdint>

namespace isotach::detail {

/// How a box is dealt to threads. A work item is a strip; each row of work items starts and ends with the halo lanes'.
template <class Tiled, int Rank>
struct strip_grid {
    static constexpr int axis = Tiled::row_axis;
    static constexpr int before = -Tiled::order.lanes.lo[0];
    static constexpr int after = Tiled::order.lanes.last(0);
    static constexpr int useful_lanes = warp_lanes - before - after;
    static constexpr int warm_up = Tiled::order.warm_up;

    int skew;  // Points along x between the first work item and the domain.
    int length, height, strip_height;
    work_grid<Rank, axis> work_items;

    /// `resident_warps` run at a time. `given_rows` is 0 for the library's choice.
    strip_grid(box<Rank> const& bounds, int resident_warps, int given_rows)
        : skew(static_cast<int>(floor_modulo<index>(bounds.lo[0], Tiled::width)) + before * Tiled::width),
          length(static_cast<int>(bounds.size(0))),
          height(static_cast<int>(bounds.size(axis))),
          strip_height(given_rows > 0 ? min_of(given_rows, height) : best_height(bounds, resident_warps)),
          work_items(count_work_items(bounds.hi - bounds.lo)) {}

    index threads() const { return ceil_divide<index>(work_items.count - before - after, useful_lanes) * warp_lanes; }

private:
    /// Each strip repeats its warm-up, which costs most where arithmetic is the limit. But short strips share more in
    /// the L2 cache, and the last ones leave the GPU half empty for as long as one takes (NVIDIA H100).
    int best_height(box<Rank> const& bounds, int resident_warps) const {
        constexpr double point_cost = 1.0 * Tiled::order.cost / Tiled::order.shape.volume();
        constexpr double tallest = max_of((warm_up + 2) * (0.4 + point_cost / 16), 12.0);
        double const rows_a_warp = bounds.volume() / (Tiled::width * useful_lanes * resident_warps);
        int const wanted = static_cast<int>(min_of(std::sqrt(2 * (warm_up + 2) * rows_a_warp), tallest)) + 1;
        int const even = ceil_divide(height, ceil_divide(height, wanted));
        return min_of(ceil_divide(even + warm_up, Tiled::rows) * Tiled::rows - warm_up, height);
    }

    point<Rank> count_work_items(point<Rank> sizes) const {
        sizes[0] = ceil_divide(skew + length, Tiled::width) + after;
        sizes[axis] = ceil_divide(height, strip_height);
        return sizes;
    }
};

template <class Tiled, int Resident, class Bound, class Arguments = typename Bound::arguments_type>
struct strip_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_threads = 128;
    static constexpr int max_threads = Resident, min_blocks = 1;
    static constexpr int axis = Tiled::row_axis;
    static constexpr int rank = Arguments::rank;
    using grid_type = strip_grid<Tiled, rank>;

    grid_type grid;
    Bound work;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        std::uint32_t const lane = threadIdx.x % warp_lanes;
        std::uint32_t const warp = thread_number(thread_block) / warp_lanes;
        std::uint32_t const number = warp * grid_type::useful_lanes + lane;
        if (number - lane >= grid.work_items.count) return;
        auto work_item = grid.work_items.work_item(min_of(number, grid.work_items.count - 1));
        work_item[0] = work_item[0] * Tiled::width - grid.skew;
        work_item[axis] *= grid.strip_height;
        bool const stores = number < grid.work_items.count && lane - grid_type::before < grid_type::useful_lanes &&
                            work_item[0] > -Tiled::width && work_item[0] < grid.length;
        int done = 0;
        if constexpr (is_rich_in_divisions<Tiled>) done = slide<lane_for<true>>(work_item, 0, stores);
        if (done < grid.strip_height) slide<one_lane>(work_item, done, stores);
    }

private:
    /// Takes the strip from its row `first` on. Returns the row at which a doubt has stopped it, or the strip's end.
    template <class Lanes>
    __device__ __forceinline__ int slide(offset<rank> const& work_item, int first, bool stores) const {
        using access = thread_access<Tiled::width, axis, Lanes>;
        using one_tile = register_tile<Tiled, Arguments, access>;
        using dimension = type_at<typename Arguments::domain_type, axis>;
        constexpr bool is_hasty = !std::is_same_v<Lanes, one_lane>;
        constexpr int rows = Tiled::rows;
        constexpr int unrolled = Tiled::order.cost <= 256 ? 2 : 1;  // Which spares the moves that rotate rows.
        constexpr int computes_from = -grid_type::warm_up;
        constexpr int start =
            computes_from - rows * ceil_divide(max_of(Tiled::order.load_warm_up + computes_from, 0), rows);

        int const height = min_of(grid.strip_height, grid.height - work_item[axis]);
        int const skipped = first > 0 ? min_of(first, height) : 0;
        point<rank> at = lengthened(work_item);
        at[axis] += skipped + start;
        auto cursor = work.arguments.at(at);
        typename one_tile::position_type place{
            {work.guards, work.bounds().lo + at}, work_item[0], grid.length, start, height - skipped};
        access const thread{rows, -work_item[0], grid.length - work_item[0]};
        locals<Tiled, Lanes> held{};
        scan_state<Tiled, Lanes> none;
        if constexpr (is_hasty) doubt_flag::lower();
        // Shuffles need every lane, so all go as far as the tallest strip.
#pragma unroll unrolled
        for (; place.row < grid.strip_height - first; place.row += rows) {
            one_tile const current{work.arguments, cursor, thread, place, held, none};
            current.template perform<true, false>();
            if (place.row >= computes_from) {
                current.template perform<false, true>();
                if constexpr (is_hasty)
                    if (__any_sync(~0U, doubt_flag::is_raised())) return max_of(place.row, 0);
                if (stores) current.store();
            }
            cursor = cursor + work.arguments.stride(dimension{}) * rows;
            if constexpr (Tiled::guard_count > 0) place.corner[axis] += rows;
        }
        return grid.strip_height;
    }
};

template <class Tiled, int Resident, class Bound>
void launch_strips(gpu_call const& call, Bound const& work, tile_size tile) {
    constexpr int rank = Bound::arguments_type::rank;
    int const resident_warps = call.limits.multiprocessors * (Resident / warp_lanes);
    // Halo lanes can make a narrow box many times as wide, and a thread's number must still have 31 bits.
    for_each_part(work.bounds(), call.max_points() / 4, [&](box<rank> const& part) {
        strip_grid<Tiled, rank> const grid(part, resident_warps, tile.rows);
        launcher<strip_task<Tiled, Resident, Bound>>(call, grid.threads(), threads_in_block(call, tile, Resident))
            .run({grid, work.on(part)}, grid.strip_height);
    });
}

}  // namespace isotach::detail
