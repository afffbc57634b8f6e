// Small constants that answer questions about one node of a graph. Whenever a constant expression names an object, nvcc
// copies it, with all that it points to, and keeps the copy. Asking the graph itself, with its traces, about each of a
// few hundred nodes takes gigabytes.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/language/graph.hpp>

#include <type_traits>

namespace isotach::detail {

inline constexpr int entries_in_chunk = 16;

template <auto const& Table, int Chunk>
inline constexpr auto chunk_of = [] {
    constexpr int size = sizeof Table.along / sizeof Table.along[0];
    coordinates<std::remove_cvref_t<decltype(Table.along[0])>, entries_in_chunk> part;
    for (int n = 0; n < min_of(entries_in_chunk, size - Chunk * entries_in_chunk); ++n)
        part.along[n] = Table.along[Chunk * entries_in_chunk + n];
    return part;
}();

/// `Table.along[N]`. A long table is named once for each chunk, and not for each entry.
template <auto const& Table, int N>
inline constexpr auto entry_at = [] {
    if constexpr (sizeof Table.along > sizeof Table.along[0] * 4 * entries_in_chunk)
        return chunk_of<Table, N / entries_in_chunk>.along[N % entries_in_chunk];
    else
        return Table.along[N];
}();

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
inline constexpr node<ProgramGraph::rank> node_at = entry_at<nodes_without_pointers<ProgramGraph>, Node>;

template <class ProgramGraph, int Node>
inline constexpr bool is_stage_at =
    node_at<ProgramGraph, Node>.kind == node_kind::stage && node_at<ProgramGraph, Node>.stage == Node;

template <class ProgramGraph, int Stage>
inline constexpr int arity_at = ProgramGraph::graph.body(Stage).arity;

template <class ProgramGraph, int Stage>
inline constexpr int result_count_at = ProgramGraph::graph.body(Stage).results;

template <class ProgramGraph, int Stage>
inline constexpr bool can_branch_at =
    ProgramGraph::graph.body(Stage).has_blocks || ProgramGraph::graph.body(Stage).pieces.count > 0;

template <class ProgramGraph>
inline constexpr auto edges_of = [] {
    coordinates<int, sizeof ProgramGraph::graph.edges / sizeof(int)> all;
    int n = 0;
    for (int const edge : ProgramGraph::graph.edges) all.along[n++] = edge;
    return all;
}();

template <class ProgramGraph, int Stage, int N>
inline constexpr int input_at = entry_at<edges_of<ProgramGraph>, node_at<ProgramGraph, Stage>.first_input + N>;

template <class ProgramGraph>
inline constexpr auto results_in = [] {
    coordinates<int, ProgramGraph::graph.result_count> all;
    for (int n = 0; n < ProgramGraph::graph.result_count; ++n) all.along[n] = ProgramGraph::graph.results[n];
    return all;
}();

template <class ProgramGraph, int N>
inline constexpr int result_at = results_in<ProgramGraph>.along[N];

}  // namespace isotach::detail
