// A window in registers. A block that slides along its rows makes only the newest rows of its own columns, and carries
// the older ones over from the block before.
#pragma once

#include <isotach/plan/demand.hpp>

namespace isotach::detail {

template <int Rank>
struct window_rows {
    point_set<Rank> made, carried;  // In column 0, which stands for all of the block's own.

    /// The newest rows lie `ahead` of those that are `needed`. Each line of rows has a window of its own.
    constexpr window_rows(point_set<Rank> const& needed, block_shape shape, int ahead) {
        int const axis = shape.row_axis;
        extent<Rank> box = needed.bounds;
        box.lo[0] = box.hi[0] = 0;
        box.hi[axis] += ahead;
        point_set<Rank> rows = made = carried = point_set<Rank>(box);
        needed.for_each([&](offset<Rank> at) {
            at[0] = 0;
            rows.insert(rows.place(at));
        });

        extent<Rank> lines = box;
        lines.hi[axis] = lines.lo[axis];
        point_set<Rank>::filled(lines).for_each([&](offset<Rank> at) {
            extent<1> span;
            for (; at[axis] <= box.hi[axis]; ++at[axis])
                if (rows.has(rows.place(at))) span.include(extent<1>::of({{at[axis]}}));
            for (at[axis] = span.lo[0]; span.any && at[axis] <= span.hi[0] + ahead; ++at[axis])
                (at[axis] > span.hi[0] + ahead - shape.rows ? made : carried).insert(rows.place(at));
        });
    }
};

/// The same rows, in each of `columns`.
template <int Rank>
constexpr point_set<Rank> across_columns(point_set<Rank> const& rows, int columns) {
    extent<Rank> box;
    rows.for_each([&](offset<Rank> const& at) { box.include(extent<Rank>::of(at)); });
    box.hi[0] = columns - 1;
    point_set<Rank> all(box);
    rows.for_each([&](offset<Rank> at) {
        for (; at[0] < columns; ++at[0]) all.insert(all.place(at));
    });
    return all;
}

}  // namespace isotach::detail
