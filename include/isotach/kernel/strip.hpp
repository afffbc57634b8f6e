// The limits of a strip: the rows that one run of sliding blocks writes. Blocks start before the strip and end beyond
// it, so each load and store is tested against the strip, moved by the offsets at which its member matters.
#pragma once

#include <isotach/kernel/fence.hpp>

#include <cstdint>

namespace isotach::detail {

template <int Rank, int Count>
struct strip_placing : placing<Rank, Count> {
    int column, length;  // The block's first column in the kernel's box, and the columns of that.
    int row, height;     // Its first row in the strip, and the rows of that.
};

/// For member `M` of a kernel, whose own fence is tested along `Axes`. One that is `Roomy` can be read past its rows.
template <class Blocked, class Placing, int M, axis_set Axes, bool Roomy>
struct strip_fence {
    static constexpr axis_set axes = Axes | only_axis(Blocked::row_axis);
    Placing const& place;

    template <int LaneAxis, int Rank>
    [[gnu::always_inline]] constexpr opening open_at(offset<Rank> const& by) const {
        constexpr int axis = Blocked::row_axis;
        constexpr int node = Blocked::contents.loaded[greater(M - Blocked::target_count, 0)];
        constexpr auto reach = M < Blocked::target_count
                                   ? extent<Rank>::of({})
                                   : Blocked::order.offsets(Blocked::program::graph.nodes[node].stage);
        constexpr int first_row = reach.lo[axis];
        constexpr int more_rows = reach.size(axis) - 1;
        constexpr int first_column = reach.lo[0];
        constexpr int more_columns = reach.size(0) - 1;

        opening result = opening::everywhere();
        if constexpr (Axes != 0) result = place.fences.of[M].template open_at<Axes, LaneAxis>(place.corner, by);
        result.on_row &= static_cast<std::uint32_t>(place.row + by.along[axis] - first_row) <
                         static_cast<std::uint32_t>(place.height + more_rows);
        if constexpr (!Roomy && !has_axis(Axes, 0)) {
            result.at = static_cast<std::uint32_t>(place.column + by.along[0] - first_column);
            result.size = static_cast<std::uint32_t>(place.length + more_columns);
        }
        return result;
    }
};

}  // namespace isotach::detail
