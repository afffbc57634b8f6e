// Small constants that answer questions about one node of a graph. Whenever a constant expression names an object, nvcc
// copies it, with all that it points to, and keeps the copy. Asking the graph itself, with its traces, about each of a
// few hundred nodes takes gigabytes.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/language/graph.hpp>

#include <type_traits>

namespace isotach::detail {

/// Reads the entries of `Table.along`. A long table is cut into parts, and those again, so that each is named only a
/// few times. Even a template's argument counts, so users of this derive a class from it once, and name that.
template <auto const& Table>
class entries_of {
    using entry = std::remove_cvref_t<decltype(Table.along[0])>;
    static constexpr int size = sizeof Table.along / sizeof(entry), fan = 8;

    template <int Size, int Part>
    static constexpr auto cut() {
        coordinates<entry, Size> made;
        auto const take = [&](entry const* from) {
            for (int n = 0; n < min_of(Size, size - Part * Size); ++n) made.along[n] = from[n];
        };
        if constexpr (Size * fan * 2 >= size)
            take(Table.along + Part * Size);
        else
            take(part<Size * fan, Part / fan>.along + Part % fan * Size);
        return made;
    }

    template <int Size, int Part>
    static constexpr coordinates<entry, Size> part = cut<Size, Part>();

public:
    template <int N>
    static constexpr entry at() {
        if constexpr (size > 4 * fan)
            return part<fan, N / fan>.along[N % fan];
        else
            return Table.along[N];
    }
};

template <class ProgramGraph>
inline constexpr auto nodes_without_pointers = [] {
    coordinates<node<ProgramGraph::rank>, ProgramGraph::graph.size> all;
    for (int n = 0; n < ProgramGraph::graph.size; ++n) {
        node<ProgramGraph::rank>& own = all.along[n] = ProgramGraph::graph.nodes[n];
        own.trace = nullptr, own.name = nullptr, own.site = {};
    }
    return all;
}();

template <class ProgramGraph>
struct node_entries : entries_of<nodes_without_pointers<ProgramGraph>> {};

/// It has no trace, name or site.
template <class ProgramGraph, int Node>
inline constexpr node<ProgramGraph::rank> node_at = node_entries<ProgramGraph>::template at<Node>();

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

template <class ProgramGraph>
struct edge_entries : entries_of<edges_of<ProgramGraph>> {};

template <class ProgramGraph, int Stage, int N>
inline constexpr int input_at = edge_entries<ProgramGraph>::template at<node_at<ProgramGraph, Stage>.first_input + N>();

template <class ProgramGraph>
inline constexpr auto results_in = [] {
    coordinates<int, ProgramGraph::graph.result_count> all;
    for (int n = 0; n < ProgramGraph::graph.result_count; ++n) all.along[n] = ProgramGraph::graph.results[n];
    return all;
}();

template <class ProgramGraph, int N>
inline constexpr int result_at = results_in<ProgramGraph>.along[N];

}  // namespace isotach::detail
