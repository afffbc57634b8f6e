// Small constants that answer questions about one node of a graph. Whenever a constant expression names an object, nvcc
// copies it, with all that it points to, and keeps the copy. Asking the graph itself, with its traces, about each of a
// few hundred nodes takes gigabytes.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/language/graph.hpp>

namespace isotach::detail {

template <class ProgramGraph>
inline constexpr auto nodes_without_pointers = [] {
    coordinates<node<ProgramGraph::rank>, ProgramGraph::graph.size> all;
    for (int n = 0; n < ProgramGraph::graph.size; ++n) {
        node<ProgramGraph::rank>& own = all.along[n] = ProgramGraph::graph.nodes[n];
        own.trace = nullptr, own.name = nullptr, own.site = {};
    }
    return all;
}();

/// It has no trace, name or site.
template <class ProgramGraph, int Node>
inline constexpr node<ProgramGraph::rank> node_at = nodes_without_pointers<ProgramGraph>.along[Node];

template <class ProgramGraph, int Node>
inline constexpr bool is_stage_at =
    node_at<ProgramGraph, Node>.kind == node_kind::stage && node_at<ProgramGraph, Node>.stage == Node;

template <class ProgramGraph, int Stage>
inline constexpr int arity_at = ProgramGraph::graph.body(Stage).arity;

template <class ProgramGraph, int Stage>
inline constexpr int result_count_at = ProgramGraph::graph.body(Stage).results;

template <class ProgramGraph>
inline constexpr auto edges_of = [] {
    coordinates<int, sizeof ProgramGraph::graph.edges / sizeof(int)> all;
    int n = 0;
    for (int const edge : ProgramGraph::graph.edges) all.along[n++] = edge;
    return all;
}();

template <class ProgramGraph, int Stage, int N>
inline constexpr int input_at = edges_of<ProgramGraph>.along[node_at<ProgramGraph, Stage>.first_input + N];

}  // namespace isotach::detail
