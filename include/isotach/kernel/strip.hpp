// The limits of a strip: the rows that one run of sliding register tiles writes. Register tiles start before the strip
// and end beyond it, so each load and store is tested against the strip, moved by the offsets at which its member
// matters.
#pragma once

#include <isotach/kernel/guard.hpp>

#include <cstdint>

namespace isotach::detail {

template <int Rank, int Count>
struct strip_position : tile_position<Rank, Count> {
    int x, length;    // The register tile's first x in the kernel's box, and the width of that.
    int row, height;  // Its first row in the strip, and the rows of that.
};

/// For member `M` of a kernel, whose own guard is tested along `Axes`. One that is `Padded` can be read past its rows.
template <class Tiled, class Position, int M, axis_set Axes, bool Padded>
struct strip_guard {
    static constexpr axis_set axes = Axes | only_axis(Tiled::row_axis);
    Position const& place;

    template <int LaneAxis, int Rank>
    [[gnu::always_inline]] constexpr lane_mask mask_at(offset<Rank> const& by) const {
        constexpr int axis = Tiled::row_axis;
        constexpr int node = Tiled::io.loaded[max_of(M - Tiled::target_count, 0)];
        constexpr auto reach = M < Tiled::target_count ? extent<Rank>::of({})
                                                       : Tiled::order.offsets(Tiled::program::graph.nodes[node].stage);
        constexpr int first_row = reach.lo[axis];
        constexpr int more_rows = reach.spread(axis);
        constexpr int first_x = reach.lo[0];
        constexpr int extra_width = reach.spread(0);

        lane_mask result = lane_mask::everywhere();
        if constexpr (Axes != 0) result = place.guards.of[M].template mask_at<Axes, LaneAxis>(place.corner, by);
        result.on_row &= static_cast<std::uint32_t>(place.row + by.along[axis] - first_row) <
                         static_cast<std::uint32_t>(place.height + more_rows);
        if constexpr (!Padded && !has_axis(Axes, 0)) {
            result.at = static_cast<std::uint32_t>(place.x + by.along[0] - first_x);
            result.size = static_cast<std::uint32_t>(place.length + extra_width);
        }
        return result;
    }
};

}  // namespace isotach::detail
