// The minimum cut of a kernel's candidate: the place among its stages where the fewest bytes pass from earlier ones to
// later ones. A candidate that ends in the middle of a diamond leaves several fields to store, where one would do at
// the minimum cut.
#pragma once

#include <isotach/plan/fusion_candidate.hpp>

namespace isotach::detail {

/// The first node after the earliest minimum cut, or 0 if the candidate's own end is as narrow. The kernel keeps at
/// least a third of its arithmetic.
template <class Graph>
constexpr int min_cut_of(planning_problem<Graph> const& problem, fusion_candidate<Graph> const& candidate) {
    Graph const& graph = problem.graph;
    int whole_cost = 0;
    for (int node = 0; node < Graph::size; ++node)
        whole_cost += candidate.computed.has(node) ? graph.body(node).cost : 0;

    node_set<Graph::size> read;
    int passing = 0;
    int cost = 0;
    int narrowest = 0;
    int min_cut = 0;
    for (int stage = Graph::size - 1; stage >= 0; --stage) {
        if (!candidate.computed.has(stage)) continue;
        if (3 * cost >= whole_cost && passing > 0 && (min_cut == 0 || passing <= narrowest)) {
            narrowest = passing;
            min_cut = stage + 1;
        }
        auto const& body = graph.body(stage);
        cost += body.cost;
        if (read.has(stage)) passing -= problem.request.stage_bytes(graph, stage);
        for (int n = 0; n < body.arity; ++n) {
            int const source = graph.nodes[graph.input(stage, n)].stage;
            if (!body.inputs[n].is_read() || !graph.is_stage(source) || read.has(source)) continue;
            read.insert(source);
            passing += problem.request.stage_bytes(graph, source);
        }
    }
    return narrowest < passing ? min_cut : 0;
}

}  // namespace isotach::detail
