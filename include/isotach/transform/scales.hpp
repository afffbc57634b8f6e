// The scale of each node of a program: how many of its points there are to one of the run's, along each axis.
#pragma once

#include <isotach/language/graph.hpp>

#include <numeric>

namespace isotach::detail {

/// It is 0 for a node that nothing reads.
struct ratio {
    index fine = 0, coarse = 1;

    constexpr ratio times(index top, index bottom) const {
        // Deeper chains have no indices that a run could take.
        constexpr index most = index{1} << 40;
        index const a = min_of(fine * top, most), b = min_of(coarse * bottom, most), common = std::gcd(a, b);
        return {a / common, b / common};
    }

    friend constexpr bool operator==(ratio const&, ratio const&) = default;
};

template <class Graph>
struct node_scales {
    coordinates<ratio, Graph::rank> of[Graph::size];
    axis_set mixed[Graph::size]{};   // Along which a node is read at several scales.
    axis_set scaled[Graph::size]{};  // Along which it is read at any but the run's own.

    constexpr explicit node_scales(Graph const& graph) {
        for (int const result : graph.results) note(graph.nodes[result].stage, of[0].all({1, 1}), 0);
        for (int n = Graph::size - 1; n >= 0; --n) {
            if (of[n][0].fine == 0) continue;
            if (graph.nodes[n].kind == node_kind::level)
                note(graph.nodes[graph.nodes[n].source].stage, of[n], mixed[n]);
            if (!graph.is_stage(n)) continue;
            for (route<Graph::rank> const& read : graph.body(n).routes) {
                auto further = of[n];
                for (int axis = 0; axis < Graph::rank; ++axis) {
                    axis_scale const by = axis_scale::with(read.scales[axis]);
                    further[axis] = further[axis].times(by.times, by.over);
                }
                note(graph.nodes[graph.input(n, read.input)].stage, further, mixed[n]);
            }
        }
    }

    /// A source's points for each of the run's.
    constexpr double density(int source) const {
        double points = 1;
        for (ratio const& each : of[source].along)
            if (each.fine > 0) points *= static_cast<double>(each.fine) / static_cast<double>(each.coarse);
        return points;
    }

    /// Pieces, scans and levels count from the ends of the run's whole, which means nothing on another grid.
    constexpr bool keeps_anchors(Graph const& graph) const {
        for (int n = 0; n < Graph::size; ++n) {
            auto const& node = graph.nodes[n];
            bool const is_anchored = node.kind == node_kind::range || node.kind == node_kind::level;
            if (is_anchored && !node.is_given() && has_axis(scaled[n], node.axis)) return false;
        }
        return true;
    }

private:
    constexpr void note(int source, coordinates<ratio, Graph::rank> const& found, axis_set is_mixed) {
        if (of[source][0].fine == 0) of[source] = found;
        mixed[source] |= is_mixed;
        for (int axis = 0; axis < Graph::rank; ++axis) {
            if (of[source][axis] != found[axis]) mixed[source] |= only_axis(axis);
            if (found[axis] != ratio{1, 1}) scaled[source] |= only_axis(axis);
        }
        scaled[source] |= mixed[source];
    }
};

/// Whether a kernel can compute a stage at the points of another scale. It must read at fixed offsets alone, and its
/// readers must not skip points.
template <class Graph>
constexpr bool can_be_rescaled(Graph const& graph, int stage) {
    bool can = graph.body(stage).pieces.count == 0;
    for (int n = 0; n < graph.body(stage).arity; ++n)
        can &= graph.body(stage).inputs[n].indirect_reads == 0 && !graph.body(stage).inputs[n].is_moved_by_data;
    for (int reader = stage; reader < Graph::size; ++reader) {
        if (!graph.is_stage(reader)) continue;
        for (route<Graph::rank> const& read : graph.body(reader).routes)
            for (std::int64_t const code : read.scales.along)
                can &= graph.nodes[graph.input(reader, read.input)].stage != stage ||
                       !axis_scale::with(code).only_multiples;
    }
    return can;
}

template <class ProgramGraph>
inline constexpr node_scales scales_of{ProgramGraph::graph};

}  // namespace isotach::detail
