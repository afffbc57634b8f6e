// Reach: the box around the offsets at which a run reads each node of a program, through all stages.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/transform/passes.hpp>

namespace isotach::detail {

/// Along the axis of a scan or a level, offsets count from the level that is being worked on.
template <int Rank>
constexpr extent<Rank> pinned(extent<Rank> reach, int axis) {
    if (axis >= 0) reach.lo[axis] = reach.hi[axis] = 0;
    return reach;
}

/// Every piece counts here, wherever it applies.
template <class Graph>
struct reaches {
    extent<Graph::rank> read[Graph::size];      // Where each node is read.
    extent<Graph::rank> computed[Graph::size];  // Where its stage runs, which is where any of its results is read.
    /// Whether regions are worked out at run time, and kernels have guards. Besides pieces and the like, that holds if
    /// a stage, on all of its points, would read more than its results do on their own.
    bool is_position_dependent;

    constexpr explicit reaches(Graph const& graph) : is_position_dependent(graph.is_position_dependent()) {
        for (int const result : graph.results) read[result].extend(extent<Graph::rank>::of({}));
        for (int stage = Graph::size - 1; stage >= 0; --stage) {
            if (graph.nodes[stage].kind == node_kind::level)
                read[graph.nodes[stage].source].extend(pinned(read[stage], graph.nodes[stage].axis));
            if (graph.is_stage(stage)) pass_through(graph, stage);
        }
        for (int stage = 0; stage < Graph::size && !is_position_dependent; ++stage)
            for (int n = 0; graph.is_stage(stage) && graph.body(stage).is_uneven && n < graph.body(stage).arity; ++n) {
                extent<Graph::rank> touched = computed[stage] + graph.body(stage).inputs[n].reach;
                touched.extend(region(graph.input(stage, n)));
                is_position_dependent |= touched != region(graph.input(stage, n));
            }
    }

    /// Where a node has values. All results of a stage are stored on the same points.
    constexpr extent<Graph::rank> const& region(int node) const {
        return computed[node].any ? computed[node] : read[node];
    }

private:
    constexpr void pass_through(Graph const& graph, int stage) {
        auto const& body = graph.body(stage);
        for (int n = 0; n < body.results; ++n) computed[stage].extend(read[stage + n]);
        for (int n = 1; n < body.results; ++n) computed[stage + n] = computed[stage];
        auto const pass = [&](int node, result_set results) {
            auto from = pinned(node < 0 ? computed[stage] : read[node], graph.scan_order_of(stage).axis);
            if (int const mesh = graph.mesh_axis; mesh >= 0)
                from.lo[mesh] = computed[stage].lo[mesh], from.hi[mesh] = computed[stage].hi[mesh];
            for (int n = 0; n < body.arity; ++n) read[graph.input(stage, n)].extend(from + body.reach(n, results));
        };
        graph.for_each_result_set(stage, [&](int a, int b) { return read[a] == read[b]; }, pass);
    }
};

template <class ProgramGraph>
inline constexpr reaches reaches_of{ProgramGraph::graph};

}  // namespace isotach::detail
