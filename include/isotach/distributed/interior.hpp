// Cutting a part for a run that computes while its messages travel: an interior that needs none, and a rim. Many
// transports move messages only within MPI's calls, so a CPU takes the interior in slabs, with such calls between them.
#pragma once

#include <isotach/distributed/grid.hpp>
#include <isotach/distributed/survey.hpp>

namespace isotach::detail {

/// A thinner box would waste most of its blocks.
inline constexpr int least_box_columns = 32, least_box_rows = 8;

/// The points of the part that read no other rank's, or none if the run is not to be cut. Each output has `written`.
template <class Halos>
any_box interior_of(grid const& owners, Halos const& halos, axis_set written) {
    // A smaller part loses more by being cut than overlap gains.
    constexpr int shortest_row = 384, fewest_rows = 48;
    job_survey const& found = halos.survey();
    any_box inner = owners.own();
    for (int n = 0; found.names[n] != nullptr; ++n) {
        int const axis = axis_named(owners.names, found.names[n]);
        if (!has_axis(owners.split, axis)) continue;
        bool const is_small = inner.size(axis) < (n == 0 ? shortest_row : fewest_rows);
        if (has_axis(found.levelled, n) || !has_axis(written, axis) || is_small) return {};
        auto const [below, above] = halos.widths(n);
        auto const rim = [&](int width) {
            return width > 0 ? greater(width, n == 0 ? least_box_columns : least_box_rows) : 0;
        };
        if (has_axis(owners.periodic, axis) || inner.lo[axis] > owners.whole.lo[axis]) inner.lo[axis] += rim(below);
        if (has_axis(owners.periodic, axis) || inner.hi[axis] < owners.whole.hi[axis]) inner.hi[axis] -= rim(above);
    }
    return inner;
}

/// Calls `visit` on boxes that make up `outer` less `inner`. Those with the longest rows are the largest.
template <class Visit>
void for_each_rim(any_box outer, any_box const& inner, Visit const& visit) {
    for (int axis = most_dimensions - 1; axis >= 0; --axis) {
        any_box below = outer;
        any_box above = outer;
        outer.lo[axis] = below.hi[axis] = inner.lo[axis];
        outer.hi[axis] = above.lo[axis] = inner.hi[axis];
        if (!below.empty()) visit(below);
        if (!above.empty()) visit(above);
    }
}

/// Calls `visit` on slabs that make up `inner`. Each is as thick as all before it, so that early messages wait little
/// and the cuts are few. They do not depend on when messages come, or the last bits of the results might.
template <class Visit>
void for_each_slab(grid const& owners, job_survey const& found, axis_set written, int threads, any_box const& inner,
                   Visit const& visit) {
    // Starting a run and its threads takes a few microseconds on a Xeon, as do a fifth of these points.
    constexpr double least_points = 16384;
    constexpr index most_parts = 64;
    int cut = 0;
    index parts = 1, unit = 1;
    for (int n = 0; found.names[n] != nullptr; ++n) {
        int const axis = axis_named(owners.names, found.names[n]);
        if (has_axis(found.scanned | found.levelled, n) || !has_axis(written, axis)) continue;
        // A slab computes its stages' halos again, so it is several times as thick as they are.
        index const least =
            n == 0 ? 8 * least_box_columns : greater(n == 1 ? least_box_rows : 1, 8 * found.repeated[n]);
        if (index const count = lesser(inner.size(axis) / least, most_parts); count >= parts)
            cut = axis, parts = count, unit = least;
    }
    parts = static_cast<index>(lesser(static_cast<double>(parts), inner.volume() / least_points / threads));
    any_box slab = inner;
    index const size = inner.size(cut);
    for (index done = size / unit / greater<index>(parts, 1) * unit; parts > 1 && 3 * done <= 2 * size; done *= 2) {
        slab.hi[cut] = inner.lo[cut] + done;
        visit(slab);
        slab.lo[cut] = slab.hi[cut];
    }
    slab.hi[cut] = inner.hi[cut];
    visit(slab);
}

}  // namespace isotach::detail
