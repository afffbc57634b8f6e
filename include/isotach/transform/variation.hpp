// The axes along which each node of a program can vary. A result that is constant along one needs no output along it.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/language/graph.hpp>

namespace isotach::detail {

template <class Graph>
struct variation {
    axis_set of[Graph::size]{};

    constexpr variation(Graph const& graph, axis_set const* of_arguments) {
        for (int n = 0; n < Graph::size; ++n) {
            auto const& node = graph.nodes[n];
            if (node.kind == node_kind::argument) {
                of[n] = of_arguments[n];
            } else if (node.kind == node_kind::level) {
                of[n] = of[node.source] & ~only_axis(node.axis);
            } else if (node.kind == node_kind::stage) {
                for (int input = 0; input < graph.body(n).arity; ++input)
                    if (graph.body(n).inputs[input].is_read()) of[n] |= of[graph.input(n, input)];
            } else {
                of[n] = only_axis(node.axis);
            }
        }
    }
};

}  // namespace isotach::detail
