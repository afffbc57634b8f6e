// A captured program: a flat array of nodes, each of which comes after its inputs.
#pragma once

#include <isotach/language/trace.hpp>

#include <cstdint>

namespace isotach::detail {

enum class node_kind : std::uint8_t { argument, position, real_number, integer_number, wide_number, truth, stage };

/// One field of a program. A stage has a node for each of its results, and its first node stands for the stage.
template <int Rank>
struct node {
    node_kind kind = node_kind::argument;
    int stage = 0;  // The stage's first node; a node of any other kind names itself.
    int first_input = 0;
    body_trace<Rank> const* trace = nullptr;
    double real_value = 0;
    std::int64_t integer_value = 0;  // Or a position's axis.
};

/// The arguments are the first nodes.
template <int Rank, int Arguments, int Nodes, int Edges, int Results>
struct graph {
    static constexpr int rank = Rank;
    static constexpr int arguments = Arguments;
    static constexpr int size = Nodes;
    static constexpr int result_count = Results;

    node<Rank> nodes[Nodes];
    int edges[Edges + 1]{};
    int results[Results]{};

    /// Whether node `n` stands for a stage.
    constexpr bool is_stage(int n) const { return nodes[n].kind == node_kind::stage && nodes[n].stage == n; }
    constexpr body_trace<Rank> const& body(int stage) const { return *nodes[stage].trace; }
    constexpr int input(int stage, int n) const { return edges[nodes[stage].first_input + n]; }
};

/// Appends to a graph. A first pass only counts, to size the graph's arrays.
template <int Rank>
struct recorder {
    bool counting = true;
    node<Rank>* nodes = nullptr;
    int* edges = nullptr;
    int node_count = 0, edge_count = 0;

    constexpr int add(node<Rank> added) {
        if (added.kind != node_kind::stage) added.stage = node_count;
        if (!counting) nodes[node_count] = added;
        return node_count++;
    }

    constexpr int add_stage(body_trace<Rank> const* trace, int const* inputs) {
        int const stage = node_count;
        for (int n = 0; n < trace->results; ++n) add({node_kind::stage, stage, edge_count, trace});
        for (int n = 0; n < trace->arity; ++n, ++edge_count)
            if (!counting) edges[edge_count] = inputs[n];
        return stage;
    }
};

}  // namespace isotach::detail
