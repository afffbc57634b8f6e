// Which points of a field a fill writes, dimension by dimension. This is run-time geometry, shared by all fields.
#pragma once

#include <isotach/boundary/line.hpp>
#include <isotach/core/message.hpp>
#include <isotach/core/number.hpp>

#include <cstdint>

namespace isotach::detail {

/// What a condition speaks of along its dimension. No two conditions of a field may claim the same.
inline constexpr unsigned lower_claim = 1, upper_claim = 2, both_claims = 3, staggering_claim = 4;

/// The interior of a fill, on the axes of its loops.
template <int Rank>
struct fill_frame {
    box<Rank> part, whole;
    offset<Rank> turn;  // When each axis is filled.
    char const* names[Rank];
    axis_set wrapped;  // The periodic axes of a decomposition, whose halos its exchanges fill.
};

/// A field's conditions along one axis. A constant is kept both ways, for fields of reals and of integers.
struct axis_conditions {
    halo_line line;
    double reals[2]{};
    std::int64_t integers[2]{};

    template <class Data>
    constexpr void add(unsigned claims, edge_rule rule, [[maybe_unused]] Data const& data) {
        line.staggered |= claims == staggering_claim;
        for (int side = 0; side < 2; ++side) {
            if ((claims >> side & 1) == 0) continue;
            line.rules[side] = rule;
            if constexpr (number<Data>) {
                reals[side] = static_cast<double>(data);
                integers[side] = convert_number<std::int64_t>(data);
            }
        }
    }
};

template <int Rank>
struct halo_region {
    axis_conditions along[Rank];  // Without the rules of sides that the part does not touch.
    box<Rank> interior;           // One point wide along any axis that the field lacks.
    box<Rank> filled;             // The interior with the halos of the sides that have a rule.
    label called;

    /// Fits `along` to a field that has `bounds` on the axes marked in `has`.
    [[gnu::noinline]] void fit(fill_frame<Rank> const& frame, box<Rank> const& bounds,
                               coordinates<bool, Rank> const& has, call_site site) {
        interior = filled = frame.part;
        for (int axis = 0; axis < Rank; ++axis) {
            halo_line& line = along[axis].line;
            index const lo = frame.part.lo[axis];
            line.cells = frame.part.size(axis);
            bool const touches[] = {lo == frame.whole.lo[axis], lo + line.cells == frame.whole.hi[axis]};
            bool const is_split = !touches[0] || !touches[1];
            if (has_axis(frame.wrapped, axis)) {
                for (edge_rule const rule : line.rules)
                    if (rule != edge_rule::periodic && rule != edge_rule::none)
                        refuse(site, "the decomposition is periodic along %s, so %s can have no other condition there",
                               frame.names[axis], called.spelled().text);
                line = {line.cells};
            }
            if (line.rules[0] == edge_rule::periodic) {
                if (is_split)
                    refuse(site,
                           "periodic(%s) needs all of the whole's [%lld, %lld), but the interior is the part [%lld, "
                           "%lld); exchange that halo between the parts",
                           frame.names[axis], static_cast<long long>(frame.whole.lo[axis]),
                           static_cast<long long>(frame.whole.hi[axis]), static_cast<long long>(lo),
                           static_cast<long long>(frame.part.hi[axis]));
                line.staggered = false;  // The last face is the first one's copy, like the halo after it.
            }
            if (!has[axis]) line = {1};
            for (int side = 0; side < 2; ++side)
                if (!touches[side]) line.rules[side] = edge_rule::none;

            interior.hi[axis] = filled.hi[axis] = lo + line.points();
            if (!has[axis]) continue;
            if (bounds.lo[axis] > lo || bounds.hi[axis] < interior.hi[axis])
                refuse_bounds(site, called, frame.names[axis], lo, interior.hi[axis], 0, 0, bounds.lo[axis],
                              bounds.hi[axis]);
            if (line.rules[0] != edge_rule::none) filled.lo[axis] = bounds.lo[axis];
            if (line.rules[1] != edge_rule::none) filled.hi[axis] = bounds.hi[axis];
            for (int side = 0; side < 2; ++side)
                if (is_split && is_mirror(line.rules[side]) && width(axis, side) > line.cells)
                    refuse(site,
                           "%s has a halo of %lld points to mirror along %s, but the interior is a part of only %lld "
                           "cells; give a wider part",
                           called.spelled().text, static_cast<long long>(width(axis, side)), frame.names[axis],
                           static_cast<long long>(line.cells));
        }
    }

    constexpr index width(int axis, int side) const {
        return side == 0 ? interior.lo[axis] - filled.lo[axis] : filled.hi[axis] - interior.hi[axis];
    }

    /// How many points of each line a built-in rule writes on a side.
    constexpr index built_in_count(int axis, int side) const {
        halo_line const& line = along[axis].line;
        return is_built_in(line.rules[side]) ? width(axis, side) + index{line.is_pinned(side)} : 0;
    }

    constexpr bool has_work() const {
        for (auto const& each : along)
            if (each.line.is_pinned(0) || each.line.is_pinned(1)) return true;
        return filled != interior;
    }

    /// The points that have their values when the turn of `axis` comes. Its halos span these, which gives the corners.
    constexpr box<Rank> known_before(int axis, fill_frame<Rank> const& frame) const {
        box<Rank> known = interior;
        for (int other = 0; other < Rank; ++other) {
            if (frame.turn[other] >= frame.turn[axis]) continue;
            known.lo[other] = filled.lo[other];
            known.hi[other] = filled.hi[other];
        }
        return known;
    }

    /// The elements that a fill moves: a write for each halo point, and a read unless it gets a constant.
    [[gnu::cold]] index elements_moved(fill_frame<Rank> const& frame) const {
        index total = 0;
        for (int axis = 0; axis < Rank; ++axis) {
            box<Rank> const known = known_before(axis, frame);
            halo_line const& line = along[axis].line;
            index moved = 0;
            for (int side = 0; side < 2; ++side)
                moved +=
                    width(axis, side) * (line.rules[side] == edge_rule::constant ? 1 : 2) + index{line.is_pinned(side)};
            for (int other = 0; other < Rank; ++other) moved *= other == axis ? 1 : known.size(other);
            total += moved;
        }
        return total;
    }
};

}  // namespace isotach::detail
