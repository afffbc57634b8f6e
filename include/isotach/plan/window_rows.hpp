// A window in registers. A register tile that slides along its rows makes only the newest rows, within its own width,
// and rotates the older ones over from the register tile before.
#pragma once

#include <isotach/plan/required_points.hpp>

namespace isotach::detail {

template <int Rank>
struct window_rows {
    point_set<Rank> made, rotated;  // At x = 0, which stands for all of the register tile's own.

    /// The newest rows lie `ahead` of those that are `needed`. Each line of rows has a window of its own.
    constexpr window_rows(point_set<Rank> const& needed, tile_shape shape, int ahead) {
        int const axis = shape.row_axis;
        extent<Rank> box = needed.bounds;
        box.lo[0] = box.hi[0] = 0;
        box.hi[axis] += ahead;
        point_set<Rank> rows = made = rotated = point_set<Rank>(box);
        needed.for_each([&](offset<Rank> at) {
            at[0] = 0;
            rows.insert(rows.place(at));
        });

        extent<Rank> lines = box;
        lines.hi[axis] = lines.lo[axis];
        point_set<Rank>::filled(lines).for_each([&](offset<Rank> at) {
            extent<1> span;
            for (; at[axis] <= box.hi[axis]; ++at[axis])
                if (rows.has(rows.place(at))) span.extend(extent<1>::of({{at[axis]}}));
            for (at[axis] = span.lo[0]; span.any && at[axis] <= span.hi[0] + ahead; ++at[axis])
                (at[axis] > span.hi[0] + ahead - shape.rows ? made : rotated).insert(rows.place(at));
        });
    }
};

/// The same rows, in each of `width`.
template <int Rank>
constexpr point_set<Rank> across_width(point_set<Rank> const& rows, int width) {
    extent<Rank> box;
    rows.for_each([&](offset<Rank> const& at) { box.extend(extent<Rank>::of(at)); });
    box.hi[0] = width - 1;
    point_set<Rank> all(box);
    rows.for_each([&](offset<Rank> at) {
        for (; at[0] < width; ++at[0]) all.insert(all.place(at));
    });
    return all;
}

}  // namespace isotach::detail
