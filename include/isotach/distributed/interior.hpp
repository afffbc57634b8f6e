// Cutting a part for a run that computes while its messages travel: an interior that needs none, and a rim. Many
// transports move messages only within MPI's calls, so a CPU takes the interior in slabs, with such calls between them.
#pragma once

#include <isotach/distributed/dry_run.hpp>
#include <isotach/distributed/grid.hpp>

namespace isotach::detail {

/// A thinner box would waste most of its register tiles.
inline constexpr int min_box_columns = 32, min_box_rows = 8;

/// The points of the part that read no other rank's, or none if the run is not to be cut. Each output has `written`.
/// A mesh has an overload.
template <class Halos>
any_box interior_of(auto const& /*executor*/, grid const& owners, Halos const& halos, axis_set written, any_box inner,
                    auto const& /*rehearse*/) {
    // A smaller part loses more by being cut than overlap gains.
    constexpr int shortest_row = 384, fewest_rows = 48;
    job_needs const& found = halos.dry_run();
    if (found.scales.count > 0) return {};
    for (int n = 0; found.names[n] != nullptr; ++n) {
        int const axis = axis_named(owners.names, found.names[n]);
        if (!has_axis(owners.split, axis)) continue;
        bool const is_small = inner.size(axis) < (n == 0 ? shortest_row : fewest_rows);
        if (has_axis(found.levelled, n) || !has_axis(written, axis) || is_small) return {};
        auto const [below, above] = halos.widths(n);
        auto const rim = [&](int width) {
            return width > 0 ? max_of(width, n == 0 ? min_box_columns : min_box_rows) : 0;
        };
        if (has_axis(owners.periodic, axis) || inner.lo[axis] > owners.whole.lo[axis]) inner.lo[axis] += rim(below);
        if (has_axis(owners.periodic, axis) || inner.hi[axis] < owners.whole.hi[axis]) inner.hi[axis] -= rim(above);
    }
    return inner;
}

/// Calls `visit` on boxes that make up `outer` less `inner`. Those with the longest rows are the largest.
template <class Visit>
void for_each_rim(any_box outer, any_box const& inner, Visit const& visit) {
    for (int axis = max_dimensions - 1; axis >= 0; --axis) {
        any_box below = outer;
        any_box above = outer;
        outer.lo[axis] = below.hi[axis] = inner.lo[axis];
        outer.hi[axis] = above.lo[axis] = inner.hi[axis];
        if (!below.empty()) visit(below);
        if (!above.empty()) visit(above);
    }
}

/// Calls `visit` on slabs that make up `inner`. The cuts lie at doubling distances, so that early messages wait little
/// and the cuts are few. They do not depend on when messages come, or the last bits of the results might.
template <class Backend, class Visit>
void for_each_slab(Backend const& executor, grid const& owners, job_needs const& found, axis_set written,
                   any_box const& inner, Visit const& visit) {
    int const threads = threads_of(executor);
    // Starting a run and its threads takes a few microseconds, which a slab of this many additions a thread outweighs.
    constexpr double min_work = 400000, work_of_memory = 16;
    // On a tuned backend, a slab that fits the caches loses its streaming stores, and a fifth of its speed on an AMD
    // EPYC. So beyond the first sixteenth, one has at least this many additions, and an eighth more for each thread:
    // some milliseconds.
    constexpr double long_work = requires { typename backend_traits<Backend>::machine; } ? 64e6 : 0;
    constexpr index max_parts = 64;
    int cut = 0;
    index parts = 1, unit = 1;
    for (int n = 0; found.names[n] != nullptr; ++n) {
        int const axis = axis_named(owners.names, found.names[n]);
        if (has_axis(found.scanned | found.levelled, n) || !has_axis(written, axis)) continue;
        // A slab computes its stages' halos again, so it is several times as thick as they are.
        index const least = n == 0 ? 8 * min_box_columns : max_of(n == 1 ? min_box_rows : 1, 8 * found.repeated[n]);
        if (index const count = min_of(inner.size(axis) / least, max_parts); count >= parts)
            cut = axis, parts = count, unit = least;
    }
    double const work = inner.volume() * (found.cost + work_of_memory);
    parts = static_cast<index>(min_of(static_cast<double>(parts), work / threads / min_work));
    any_box slab = inner;
    index const size = inner.size(cut);
    for (index done = size / unit / max_of<index>(parts, 1) * unit; parts > 1 && 3 * done <= 2 * size; done *= 2) {
        slab.hi[cut] = inner.lo[cut] + done;
        double const min_long = long_work * (1 + threads / 8.0) / work * static_cast<double>(size);
        bool const is_long = static_cast<double>(min_of(slab.size(cut), size - done)) >= min_long;
        if (slab.lo[cut] > inner.lo[cut] && 16 * done > size && !is_long) continue;
        visit(slab);
        slab.lo[cut] = slab.hi[cut];
    }
    slab.hi[cut] = inner.hi[cut];
    visit(slab);
}

}  // namespace isotach::detail
