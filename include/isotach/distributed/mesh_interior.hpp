// Cutting a rank's part of a mesh for a run that computes while its messages travel. The interior is the longest range
// of its points that reads no copy. It is found at each call, since the connectivities may be others.
#pragma once

#include <isotach/dispatch/optimise.hpp>
#include <isotach/distributed/mesh_points.hpp>

namespace isotach::detail {

/// `rehearse(action, points)` prepares the run on some of the `part`, whose first axis is the mesh's.
template <class Backend, class Halos, class Rehearse>
any_box interior_of([[maybe_unused]] Backend const& executor, mesh_points const&, [[maybe_unused]] Halos const& halos,
                    [[maybe_unused]] axis_set written, [[maybe_unused]] any_box const& part,
                    [[maybe_unused]] Rehearse const& rehearse) {
    if constexpr (has_planner<Backend>) {
        // A smaller part loses more by the search than overlap gains.
        constexpr double fewest_points = 1 << 17;
        constexpr index chunks = 16;
        if (!has_axis(written, 0) || part.volume() < fewest_points || part.size(0) < 64 * chunks) return {};
        auto const between = [&](index first, index end) {
            return part.with(0, part.lo[0] + part.size(0) * first / chunks, part.lo[0] + part.size(0) * end / chunks);
        };
        interval<index> longest{0, 0};
        for (index first = 0, n = 0; n < chunks; ++n) {
            if (halos.reads_copies([&](noting_needs const& noting) { rehearse(noting, between(n, n + 1)); }))
                first = n + 1;
            if (n + 1 - first > longest.hi - longest.lo) longest = {first, n + 1};
        }
        if (4 * (longest.hi - longest.lo) < chunks) return {};

        // A stored stage is computed on the whole range round what is read of it, so the cuts can repeat much.
        auto const stored = [&](any_box const& points) {
            index bytes = 0;
            auto const count = [&](auto const& job) {
                bytes = backend_traits<Backend>::temporary_bytes(executor, job);
            };
            if (!points.empty())
                rehearse([&](auto const&, auto const& job) { with_passes<Backend>(job, count); }, points);
            return bytes;
        };
        any_box const inner = between(longest.lo, longest.hi);
        index const when_cut = stored(between(0, longest.lo)) + stored(inner) + stored(between(longest.hi, chunks));
        index const when_whole = stored(part);
        if (when_cut <= when_whole + when_whole / 4) return inner;
    }
    return {};
}

/// As on a grid: thin slabs first, so that early messages wait little.
template <class Backend, class Visit>
void for_each_slab(Backend const&, mesh_points const&, job_needs const&, axis_set, any_box const& inner,
                   Visit const& visit) {
    index done = 0;
    for (index const end : {inner.size(0) / 16, inner.size(0) / 4, inner.size(0)})
        visit(inner.with(0, inner.lo[0] + std::exchange(done, end), inner.lo[0] + end));
}

}  // namespace isotach::detail
