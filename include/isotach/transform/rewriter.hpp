// What the passes on a program's graph share. A pass copies the graph node by node, and changes some on the way.
// Arguments keep their places and stages their order. Only `merge` changes the number of stages, and hints and messages
// count after it.
#pragma once

#include <isotach/language/capture.hpp>

#include <initializer_list>
#include <type_traits>

namespace isotach::detail {

template <class Graph>
struct rewriter {
    Graph const& from;
    recorder<Graph::rank> to;
    int moved[Graph::size]{};  // What stands for each node that has been copied.

    /// Copies the inputs of a stage from `first` on, and returns where they start.
    constexpr int copy_inputs(int stage, int first = 0) {
        int const start = to.edge_count;
        for (int n = first; n < from.body(stage).arity; ++n) to.append_edge(moved[from.input(stage, n)]);
        return start;
    }

    /// Appends a node that is no result of a stage.
    constexpr int append_alone(node<Graph::rank> added) {
        added.stage = to.node_count;
        return to.append(added);
    }

    /// Copies a stage with all its results, but with another body, whose inputs start at `first_input`.
    constexpr void copy_stage(int stage, body_trace<Graph::rank> const* body, int first_input) {
        int const first = to.node_count;
        for (int n = stage; n < stage + body->results; ++n) {
            auto result = from.nodes[n];
            result.stage = first, result.trace = body, result.first_input = first_input;
            moved[n] = to.append(result);
        }
    }

    /// Copies a node as it is. A stage's first node takes the others along.
    constexpr void copy(int n) {
        auto copied = from.nodes[n];
        if (from.is_stage(n)) copy_stage(n, copied.trace, copy_inputs(n));
        if (copied.kind == node_kind::stage) return;
        if (copied.kind == node_kind::unused || copied.kind == node_kind::uniform) copied.first_input = copy_inputs(n);
        for (int* const other : {&copied.source, &copied.lo.distance, &copied.hi.distance}) *other = moved[*other];
        moved[n] = append_alone(copied);
    }
};

/// `Pass::before` is the program, and `Pass::rewrite(rewriter, node)` is called for each of its nodes in order.
/// A `Pass::finish(graph)` comes last.
template <class Pass>
struct rewritten {
    using before = typename Pass::before;
    using captured = typename before::captured;
    using domain_type = typename before::domain_type;
    static constexpr int rank = before::rank;

private:
    static constexpr auto write(recorder<rank> to) {
        rewriter<std::remove_const_t<decltype(before::graph)>> writer{before::graph, to};
        for (int n = 0; n < before::graph.size; ++n) Pass::rewrite(writer, n);
        return writer;
    }

    static constexpr auto make() {
        constexpr auto const& old = before::graph;
        constexpr recorder<rank> sizes = write({}).to;
        detail::graph<rank, old.arguments, sizes.node_count, sizes.edge_count, old.result_count> made;
        auto const writer = write({false, made.nodes, made.edges});
        for (int n = 0; n < old.result_count; ++n) made.results[n] = writer.moved[old.results[n]];
        made.mesh_axis = old.mesh_axis;
        made.first_bad_read = old.first_bad_read;
        if constexpr (requires { Pass::finish(made); }) Pass::finish(made);
        return made;
    }

public:
    static constexpr auto graph = make();
};

}  // namespace isotach::detail
