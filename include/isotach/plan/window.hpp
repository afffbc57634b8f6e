// A window: the rows of a node that a kernel keeps while it slides along them. A register tile makes only the newest
// rows, within its own width. A GPU holds the older ones in registers, and a CPU in a ring (rings.hpp).
#pragma once

#include <isotach/plan/required_points.hpp>

namespace isotach::detail {

template <int Rank>
struct window {
    tile_shape shape;
    int ahead;          // The rows by which the newest lies beyond the last that is needed.
    extent<Rank> held;  // At x = 0, which stands for all of the register tile's own.

    constexpr window(extent<Rank> const& needed, tile_shape register_tile, int rows_ahead)
        : shape(register_tile), ahead(rows_ahead), held(needed.with(0, 0, 1)) {
        held.hi[shape.row_axis] += ahead;
    }

    constexpr int depth() const { return held.size(shape.row_axis); }

    /// The rows by which it is ahead of the targets.
    constexpr int lead() const { return held.hi[shape.row_axis] - shape.rows; }

    /// The rows before a strip at which it starts to fill, if its node matters at `offsets` from a target.
    constexpr int warm_up(extent<Rank> const& offsets) const { return lead() - offsets.lo[shape.row_axis]; }

    /// The box around the points that a register tile makes.
    constexpr extent<Rank> newest() const {
        return held.with(0, 0, shape.width).with(shape.row_axis, lead(), lead() + shape.rows);
    }
};

/// In registers, each line of rows keeps only as many as it needs itself.
template <int Rank>
struct register_window : window<Rank> {
    point_set<Rank> made, rotated;  // The latter come from the register tile before.

    constexpr register_window(point_set<Rank> const& needed, tile_shape register_tile, int rows_ahead)
        : window<Rank>(needed.bounds, register_tile, rows_ahead), made(this->held), rotated(made) {
        int const axis = register_tile.row_axis;
        extent<Rank> const& all = this->held;
        point_set<Rank> rows = made;
        needed.for_each([&](offset<Rank> at) {
            at[0] = 0;
            rows.insert(rows.place(at));
        });
        point_set<Rank>::filled(all.with(axis, all.lo[axis], all.lo[axis] + 1)).for_each([&](offset<Rank> at) {
            extent<1> line;
            for (; at[axis] < all.hi[axis]; ++at[axis])
                if (rows.has(rows.place(at))) line.extend(extent<1>::of({{at[axis]}}));
            int const end = line.hi[0] + rows_ahead;
            for (at[axis] = line.lo[0]; !line.empty() && at[axis] < end; ++at[axis])
                (at[axis] >= end - register_tile.rows ? made : rotated).insert(rows.place(at));
        });
    }

    /// The rows that are made, in all of the register tile's width.
    constexpr point_set<Rank> made_points() const {
        extent<Rank> tight;
        made.for_each([&](offset<Rank> const& at) { tight.extend(extent<Rank>::of(at)); });
        point_set<Rank> all(tight.with(0, 0, this->shape.width));
        made.for_each([&](offset<Rank> at) {
            for (; at[0] < this->shape.width; ++at[0]) all.insert(all.place(at));
        });
        return all;
    }
};

}  // namespace isotach::detail
