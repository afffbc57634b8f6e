// Bounds inference: the one pass that goes from a program's results back to its arguments, and finds what is needed of
// each node. Reach, regions and guards differ only in what a need is, and in how it passes through a node.
#pragma once

#include <isotach/language/graph.hpp>

namespace isotach::detail {

/// A `Need` starts `empty()` and can `extend`. A source is a stage or a node of another kind, and its need is round
/// those of its results. They are told apart only if `PerResult`, for which needs must compare.
template <class Graph, class Need, bool PerResult = true>
struct bounds {
    Need of_source[Graph::size];
    Need of_result[PerResult ? Graph::size : 1];

    constexpr void need(Graph const& graph, int node, Need const& more) {
        of_source[graph.nodes[node].stage].extend(more);
        if constexpr (PerResult) of_result[node].extend(more);
    }

    /// Visits the nodes that are needed, from the last. Both functions call `need` for what a node reads:
    /// `through_level(node, its need)`, and `through_stage(stage, need, results)` for each set of results with one
    /// need.
    template <class ThroughLevel, class ThroughStage>
    constexpr void infer(Graph const& graph, ThroughLevel const& through_level, ThroughStage const& through_stage) {
        for (int n = Graph::size - 1; n >= 0; --n) {
            if (of_source[n].empty()) continue;
            if (graph.nodes[n].kind == node_kind::level) through_level(n, of_source[n]);
            if (!graph.is_stage(n)) continue;
            int const count = graph.body(n).results;
            if (!PerResult || !graph.body(n).is_uneven)
                through_stage(n, of_source[n], first_results(count));
            else if constexpr (PerResult)
                for (int result = 0; result < count; ++result)
                    if (result_set const alike = alike_from(n, result, count); alike != 0)
                        through_stage(n, of_result[n + result], alike);
        }
    }

private:
    /// The results with the need of `first`, or none if that is empty or an earlier result has it too.
    constexpr result_set alike_from(int stage, int first, int count) const {
        result_set alike = 0;
        for (int n = 0; n < count && !of_result[stage + first].empty(); ++n) {
            if (!(of_result[stage + n] == of_result[stage + first])) continue;
            if (n < first) return 0;
            alike |= only_result(n);
        }
        return alike;
    }
};

}  // namespace isotach::detail
