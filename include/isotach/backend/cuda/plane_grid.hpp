// How the box of a kernel with windows of planes is dealt to blocks. This is plain code, which also runs without a GPU.
#pragma once

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/plane_layout.hpp>

namespace isotach::detail {

struct plane_cut {
    int warps = 1;  // Of a block.
    int rows = 1;   // Of a strip.
    double time = 0;
};

/// A work item is a strip of a tile. `Tiled` is a `plane_kernel`.
template <class Tiled>
struct plane_grid {
    static constexpr int rank = Tiled::arguments_type::rank;
    static constexpr int row_axis = Tiled::kernel_type::row_axis;
    static constexpr int layer_axis = Tiled::kernel_type::plan::fusion.layer_axis;
    static constexpr auto const& plan = planes_of<typename Tiled::kernel_type>;

    int height;
    plane_cut cut;
    work_grid<rank, layer_axis> work_items;
    int rim_ends[plan.parts.count]{};  // For each part: the points of its rim, and of those before it in its phase.

    /// `given_threads` and `given_rows` are 0 for the library's choice.
    plane_grid(box<rank> const& bounds, device_description const& device, int given_threads, int given_rows)
        : height(static_cast<int>(bounds.size(row_axis))),
          cut(best_cut(bounds.hi - bounds.lo, device, given_threads, given_rows)),
          work_items(count_work_items(bounds.hi - bounds.lo, cut)) {
        int taken[plan.phases()]{};
        for (int n = plan.parts.count - 1; n >= 0; --n) {
            auto const& part = plan.of[plan.parts[n]];
            int const points = tile_rim(part.area, layer_axis).count(cut.warps * Tiled::layers);
            rim_ends[n] = taken[part.phase] += ceil_divide(points, warp_lanes) * warp_lanes;
        }
    }

    static int shared_bytes(int warps) { return Tiled::layout.bytes(warps * Tiled::layers); }

private:
    static constexpr int schedulers = 4;  // Of a multiprocessor.
    static constexpr int most_waves = 12;

    /// The blocks that a multiprocessor holds.
    static int resident(int warps, device_description const& device) {
        return min_of(Tiled::blocks * Tiled::threads / (warps * warp_lanes),
                      device.shared_by_opting_in / (shared_bytes(warps) + Tiled::reserved_bytes));
    }

    /// Blocks run in waves, and each repeats its warm-up and its halo. A step takes at least as long as two warps do.
    static double time_of(index blocks, int rows, int warps, device_description const& device) {
        constexpr double warm_up = 1 - 0.5 * Tiled::layout.first_step;
        constexpr double halo = 0.4 * Tiled::layout.loads.layers.spread(0) / Tiled::layers;
        index const each = ceil_divide<index>(blocks, device.multiprocessors);
        index const together = min_of<index>(each, max_of(resident(warps, device), 1));
        double const turns = static_cast<double>(max_of<index>(ceil_divide<index>(together * warps, schedulers), 2));
        return static_cast<double>(ceil_divide(each, together)) * (rows + warm_up) * turns * (1 + halo / warps);
    }

    plane_cut best_cut(point<rank> const& sizes, device_description const& device, int given_threads,
                       int given_rows) const {
        int most = (given_threads > 0 ? min_of(given_threads, Tiled::threads) : Tiled::threads) / warp_lanes;
        while (most > 1 && resident(most, device) == 0) --most;
        int const all = ceil_divide(static_cast<int>(sizes[layer_axis]), Tiled::layers);
        plane_cut best;
        for (int warps = min_of(most, all); warps > 0; warps = given_threads > 0 ? 0 : 3 * warps / 4) {
            auto const tiles = static_cast<index>(box<rank>{{}, count_work_items(sizes, {warps, height})}.volume());
            index const places = index{max_of(resident(warps, device), 1)} * device.multiprocessors;
            for (int waves = 1; waves <= most_waves; ++waves) {
                int const rows =
                    given_rows > 0
                        ? min_of(given_rows, height)
                        : static_cast<int>(ceil_divide<index>(height, max_of<index>(waves * places / tiles, 1)));
                double const time = time_of(tiles * ceil_divide(height, rows), rows, warps, device);
                if (best.time == 0 || time < best.time) best = {warps, rows, time};
            }
        }
        return best;
    }

    point<rank> count_work_items(point<rank> sizes, plane_cut const& chosen) const {
        sizes[0] = ceil_divide<index>(sizes[0], warp_lanes);
        sizes[layer_axis] = ceil_divide<index>(sizes[layer_axis], index{chosen.warps} * Tiled::layers);
        sizes[row_axis] = ceil_divide(height, chosen.rows);
        return sizes;
    }
};

}  // namespace isotach::detail
