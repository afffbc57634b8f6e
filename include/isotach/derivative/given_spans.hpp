// The ranges and levels of an adjoint, which the regions of the run that it reverses give.
#pragma once

#include <isotach/derivative/flows.hpp>

#include <cstdint>

namespace isotach::detail {

/// What a given range or level stands for: the indices of a unit's region along an axis, the first or the last of them,
/// or the indices that a level reads. In place of a unit, a connectivity stands for its targets.
struct given_span {
    enum class part : std::uint8_t { all, first, last, level };
    int unit = 0, axis = 0;
    part which = part::all;

    constexpr int entry(int rank) const { return (unit * rank + axis) * 4 + static_cast<int>(which); }
    static constexpr given_span at(int entry, int rank) {
        return {entry / 4 / rank, entry / 4 % rank, static_cast<part>(entry % 4)};
    }
};

/// Where the run with `regions` needs a unit.
template <class Layout, class Regions>
box<Layout::rank> region_of_unit(int unit, Regions const& regions) {
    auto const& graph = Layout::program::graph;
    if (unit >= Layout::size) return regions.output(unit - Layout::size);
    if constexpr (!Layout::is_uniform)
        if (graph.nodes[unit].kind == node_kind::stage) {
            box<Layout::rank> const& own =
                Layout::is_split(graph.nodes[unit].stage) ? regions.valid(unit) : regions.needed(unit);
            return own.empty() ? box<Layout::rank>{} : regions.from_start(own, graph.scan_order_of(unit));
        }
    return regions.needed(unit);
}

/// The table of an adjoint's given ranges and levels.
template <class Layout>
struct given_spans {
    interval<index> spans[Layout::units * Layout::rank * 4];  // NOLINT(*-member-init): it sets those that are used.

    /// `regions` are those of the run that `adjoint` reverses.
    template <class Graph, class Regions>
    given_spans(Graph const& adjoint, Regions const& regions, box<Layout::rank> const& whole) {
        for (auto const& node : adjoint.nodes) {
            if (!node.is_given()) continue;
            auto const [unit, axis, which] = given_span::at(static_cast<int>(node.integer_value), Layout::rank);
            box<Layout::rank> const points = region_of_unit<Layout>(unit, regions);
            interval<index>& span = spans[node.integer_value] = {points.lo[axis], points.hi[axis]};
            if (which == given_span::part::first) span.hi = span.lo + 1;
            if (which == given_span::part::last) span.lo = span.hi - 1;
            if (points.empty()) span = {whole.lo[axis], whole.lo[axis]};
            if constexpr (Regions::is_position_dependent) {
                if (which == given_span::part::level && !points.empty()) span = regions.span(unit);
                if (Layout::mesh_axis < 0 || unit >= Layout::program::graph.arguments) continue;
                box<1> const& targets = regions.given().tables[unit]->targets;
                span = {targets.lo[0], targets.hi[0]};
            }
        }
    }
};

}  // namespace isotach::detail
