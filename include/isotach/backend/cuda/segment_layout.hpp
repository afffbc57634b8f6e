// How a reduction is dealt to GPU threads. The points of each bin are split into segments, and a worker takes one
// segment of one bin: a warp if axis 0 is reduced, and else one thread, so that neighbouring threads read neighbouring
// elements. This is plain code, which also runs without a GPU.
#pragma once

#include <isotach/backend/cuda/grid.hpp>

#include <cstdint>

namespace isotach::detail {

/// An item is `Width` points of a bin along axis 0. `Kept` are the axes of bins.
template <int Rank, axis_set Kept, int Lanes, int Width>
struct segment_layout {
    static constexpr int min_rounds = 4;  // That make a segment worth its merge.

    point<Rank> corner;  // Of the first bin's first item, which starts at an aligned index.
    point<Rank> sizes;   // In items; 1 along kept axes.
    work_grid<Rank> bins;
    index items = 1;  // In a bin.
    int segments;
    index rounds;      // The items that a thread takes, at most.
    index jump;        // Items between the first ones of two segments.
    index stride;      // Items between a thread's rounds.
    point<Rank> step;  // The same as a position.

    /// Segments are contiguous if `in_order`, and else interleaved. `threads` is how many would fill the GPU.
    constexpr segment_layout(box<Rank> const& points, bool in_order, index threads)
        : corner(points.lo), sizes(points.hi - points.lo), bins(kept_sizes(sizes)) {
        corner[0] -= floor_modulo<index>(corner[0], Width);
        sizes[0] = ceil_divide<index>(points.hi[0] - corner[0], Width);
        for (int axis = 0; axis < Rank; ++axis) {
            if (has_axis(Kept, axis)) sizes[axis] = 1;
            items *= sizes[axis];
        }
        index const steps = ceil_divide<index>(items, Lanes);
        index const busy = index{bins.count} * Lanes;
        rounds =
            ceil_divide(steps, 4 * busy > threads ? 1 : max_of<index>(min_of(threads / busy, steps / min_rounds), 1));
        segments = static_cast<int>(ceil_divide(steps, rounds));
        jump = in_order ? rounds * Lanes : Lanes;
        stride = in_order ? Lanes : index{segments} * Lanes;
        step = position_of(stride % items);
    }

    constexpr index workers() const { return index{bins.count} * segments; }

    [[gnu::always_inline]] constexpr point<Rank> position_of(index item) const {
        point<Rank> at;
        for (int axis = 0; axis < Rank; ++axis) {
            if (has_axis(Kept, axis)) continue;
            index const rest = item / sizes[axis];
            at[axis] = item - rest * sizes[axis];
            item = rest;
        }
        return at;
    }

    /// Moves on by one round. Past the last item, it starts over.
    [[gnu::always_inline]] constexpr void advance(point<Rank>& at) const {
        int carry = 0;
        for (int axis = 0; axis < Rank; ++axis) {
            if (has_axis(Kept, axis)) continue;
            at[axis] += step[axis] + carry;
            carry = at[axis] >= sizes[axis] ? 1 : 0;
            if (carry != 0) at[axis] -= sizes[axis];
        }
    }

    /// The first point of an item of a bin.
    [[gnu::always_inline]] constexpr point<Rank> point_of(offset<Rank> const& bin, point<Rank> at) const {
        at[0] *= Width;
        for (int axis = 0; axis < Rank; ++axis) at[axis] = corner[axis] + (has_axis(Kept, axis) ? bin[axis] : at[axis]);
        return at;
    }

private:
    static constexpr point<Rank> kept_sizes(point<Rank> all) {
        for (int axis = 0; axis < Rank; ++axis)
            if (!has_axis(Kept, axis)) all[axis] = 1;
        return all;
    }
};

}  // namespace isotach::detail
