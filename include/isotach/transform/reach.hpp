// Reach: the box around the offsets at which a run reads each node of a program, through all stages.
#pragma once

#include <isotach/transform/bounds.hpp>

namespace isotach::detail {

/// Along the axis of a scan or a level, offsets count from the level that is being worked on.
template <int Rank>
constexpr extent<Rank> pinned(extent<Rank> const& reach, int axis) {
    return axis >= 0 && !reach.empty() ? reach.with(axis, 0, 1) : reach;
}

/// Every piece counts here, wherever it applies.
template <class Graph>
struct reaches {
    using extent_type = extent<Graph::rank>;
    extent_type read[Graph::size];      // Where each node is read.
    extent_type computed[Graph::size];  // Where its stage runs, which is where any of its results is read.
    /// Whether regions are worked out at run time, and kernels have guards. Besides pieces and the like, that holds if
    /// a stage, on all of its points, would read more than its results do on their own.
    bool is_position_dependent;

    constexpr explicit reaches(Graph const& graph) : is_position_dependent(graph.is_position_dependent()) {
        bounds<Graph, extent_type> found;
        for (int const result : graph.results) found.need(graph, result, extent_type::of({}));
        auto const through_level = [&](int n, extent_type const& own) {
            found.need(graph, graph.nodes[n].source, pinned(own, graph.nodes[n].axis));
        };
        auto const through_stage = [&](int stage, extent_type const& own, result_set results) {
            extent_type from = pinned(own, graph.scan_order_of(stage).axis);
            // Along a mesh, a stage's results share their region.
            if (graph.mesh_axis >= 0) from = from.with(graph.mesh_axis, found.of_source[stage]);
            for (int n = 0; n < graph.body(stage).arity; ++n)
                found.need(graph, graph.input(stage, n), from + graph.body(stage).reach(n, results));
        };
        found.infer(graph, through_level, through_stage);

        for (int n = 0; n < Graph::size; ++n) {
            read[n] = found.of_result[n];
            if (graph.nodes[n].kind == node_kind::stage) computed[n] = found.of_source[graph.nodes[n].stage];
        }
        for (int stage = 0; stage < Graph::size && !is_position_dependent; ++stage)
            for (int n = 0; graph.is_stage(stage) && graph.body(stage).is_uneven && n < graph.body(stage).arity; ++n)
                is_position_dependent |=
                    !region(graph.input(stage, n)).covers(computed[stage] + graph.body(stage).inputs[n].reach);
    }

    constexpr bool is_read(int node) const { return !read[node].empty(); }
    constexpr bool is_computed(int node) const { return !computed[node].empty(); }

    /// Where a node has values. All results of a stage are stored on the same points.
    constexpr extent_type const& region(int node) const { return is_computed(node) ? computed[node] : read[node]; }
};

template <class ProgramGraph>
inline constexpr reaches reaches_of{ProgramGraph::graph};

}  // namespace isotach::detail
