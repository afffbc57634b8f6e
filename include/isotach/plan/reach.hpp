// Reach: the box around the offsets at which a run reads each node of a program, through all stages.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/language/capture.hpp>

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

    constexpr explicit reaches(Graph const& graph) {
        for (int const result : graph.results) read[result].extend(extent<Graph::rank>::of({}));
        for (int stage = Graph::size - 1; stage >= 0; --stage) {
            if (graph.nodes[stage].kind == node_kind::level)
                read[graph.nodes[stage].source].extend(pinned(read[stage], graph.nodes[stage].axis));
            if (!graph.is_stage(stage)) continue;
            auto const& body = graph.body(stage);
            for (int n = 0; n < body.results; ++n) computed[stage].extend(read[stage + n]);
            for (int n = 1; n < body.results; ++n) computed[stage + n] = computed[stage];
            auto const from = pinned(computed[stage], graph.scan_order_of(stage).axis);
            for (int n = 0; n < body.arity; ++n) read[graph.input(stage, n)].extend(from + body.inputs[n].reach);
        }
    }
};

template <class ProgramGraph>
inline constexpr reaches reaches_of{ProgramGraph::graph};

}  // namespace isotach::detail
