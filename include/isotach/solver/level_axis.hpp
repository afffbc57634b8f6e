// One axis of a multigrid level: where its cells lie among the finest ones, and the weights that follow from that. The
// cells at its ends can be narrower than the others, so any size and any first index will do.
#pragma once

#include <isotach/boundary/line.hpp>
#include <isotach/core/box.hpp>

namespace isotach::detail {

struct level_axis {
    interval<index> finest;
    edge_rule rules[2]{};
    index factor = 1;

    constexpr level_axis coarser() const { return {finest, {rules[0], rules[1]}, min_of(2 * factor, largest_index)}; }

    constexpr index lo() const { return floor_divide(finest.lo, factor); }
    constexpr index hi() const { return ceil_divide(finest.hi, factor); }
    constexpr bool has(index n) const { return n >= lo() && n < hi(); }

    /// A single cell is its own neighbour, as at a mirror.
    constexpr bool wraps() const { return rules[0] == edge_rule::periodic && hi() - lo() > 1; }

    /// The cell beyond a side that does not wrap, over the last one within it.
    constexpr double reflection(int side) const {
        return rules[side] == edge_rule::odd_mirror ? -1 : rules[side] == edge_rule::constant ? 0 : 1;
    }

    /// Whether the neighbour of `n` on a side lies beyond such an end.
    constexpr bool is_at_wall(index n, int side) const { return !wraps() && n == (side == 0 ? lo() : hi() - 1); }

    /// In finest cells from the start. A constant holds at the same place on every level.
    constexpr double centre(index n) const {
        auto const length = static_cast<double>(finest.hi - finest.lo);
        if (has(n)) return (edge(n) + edge(n + 1)) / 2;
        if (wraps())
            return centre(lo() + floor_modulo(n - lo(), hi() - lo())) +
                   length * static_cast<double>(floor_divide(n - lo(), hi() - lo()));
        if (n < lo()) return rules[0] == edge_rule::constant ? -0.5 : -centre(lo());
        return rules[1] == edge_rule::constant ? length + 0.5 : 2 * length - centre(hi() - 1);
    }

    /// Of a cell in the coarser one that it lies in.
    constexpr double share(index n) const {
        index const parent = floor_divide<index>(n, 2);
        return has(n) ? (edge(n + 1) - edge(n)) / (coarser().edge(parent + 1) - coarser().edge(parent)) : 0;
    }

    /// What the coupling of a cell to its neighbour on a side adds to that of the coarser cell, but for its share.
    constexpr double conductance(index n, int side) const {
        index const step = side == 0 ? -1 : 1, parent = floor_divide<index>(n, 2);
        if (!has(n) || (has(n + step) && floor_divide<index>(n + step, 2) == parent)) return 0;
        return (centre(n + step) - centre(n)) / (coarser().centre(parent + step) - coarser().centre(parent));
    }

    /// In the linear interpolation to a cell: the weight of the coarser cell `(n - 1) / 2`, or on side 1 of the next.
    constexpr double interpolation(index n, int side) const {
        if (!has(n) && !wraps()) return 0;
        level_axis const above = coarser();
        index const first = floor_divide<index>(n - 1, 2);
        if (!above.wraps() && rules[0] == edge_rule::periodic)
            return above.has(first + side) || (side == 0 && !above.has(first + 1)) ? 1 : 0;
        double const upper = (centre(n) - above.centre(first)) / (above.centre(first + 1) - above.centre(first));
        double const weights[] = {1 - upper, upper};
        if (above.wraps()) return weights[side];
        if (!above.has(first + side)) return 0;
        return weights[side] + (above.has(first + 1 - side) ? 0 : reflection(1 - side) * weights[1 - side]);
    }

private:
    constexpr double edge(index n) const {
        return static_cast<double>(min_of(max_of(n * factor, finest.lo), finest.hi) - finest.lo);
    }
};

}  // namespace isotach::detail
