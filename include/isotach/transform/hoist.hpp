// The pass that computes a stage once along the axes that it does not vary along, where its readers do: a flux's
// weights once, and not once for each tracer. The readers get it through a level along each such axis, so it is stored.
#pragma once

#include <isotach/language/hints.hpp>
#include <isotach/transform/prune.hpp>
#include <isotach/transform/typed_graph.hpp>
#include <isotach/transform/variation.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Graph>
struct hoisting_terms {
    axis_set axes = 0;  // That the loops have, apart from those that only fill up their number.
    axis_set of_arguments[Graph::arguments + 1]{};
    double read_cost = 0, min_cost = 0;  // In additions.
    bool stays[Graph::size]{};           // For a stage that is a plain number, or that a hint keeps out of memory.
};

template <class Graph>
struct held_axes {
    axis_set of[Graph::size]{};  // For each stage.
    bool any = false;

    constexpr held_axes(Graph const& graph, hoisting_terms<Graph> const& terms) {
        variation const varies(graph, terms.of_arguments);
        axis_set of_readers[Graph::size]{};
        liveness const live(graph);
        for (int n = 0; n < Graph::size; ++n)
            for (int input = 0; graph.is_stage(n) && live.of[n] && input < graph.body(n).arity; ++input)
                if (graph.body(n).inputs[input].reach.any)
                    of_readers[graph.nodes[graph.input(n, input)].stage] |= varies.of[n];

        // No level lies along a mesh, or along its slots.
        axis_set const open =
            graph.mesh_axis < 0 ? terms.axes : terms.axes & ~only_axis(graph.mesh_axis) & ~only_axis(Graph::rank - 1);
        double saved[Graph::size]{};  // By a read of the stage in place of its arithmetic, and that of its own inputs.
        for (int n = 0; n < Graph::size; ++n) {
            if (!graph.is_stage(n) || terms.stays[n]) continue;
            auto const& body = graph.body(n);
            saved[n] = body.cost;
            for (int input = 0; input < body.arity; ++input) {
                auto const& source = graph.nodes[graph.input(n, input)];
                if (body.inputs[input].reach.any) saved[n] += saved[source.stage] / source_results(graph, source);
                if (source.is_array()) saved[n] += terms.read_cost * body.inputs[input].count;
            }
            axis_set const lacked = open & ~varies.of[n];
            if ((lacked & of_readers[n]) == 0 || graph.nodes[n].has_slots || saved[n] < terms.min_cost * body.results)
                continue;
            of[n] = lacked, saved[n] = 0, any = true;
        }
    }

private:
    static constexpr int source_results(Graph const& graph, node<Graph::rank> const& source) {
        return source.kind == node_kind::stage ? graph.body(source.stage).results : 1;
    }
};

/// `Terms::make()` gives the `hoisting_terms`.
template <class ProgramGraph, class Terms>
struct hoisting {
    using before = ProgramGraph;
    static constexpr held_axes held{before::graph, Terms::make()};

    template <class Rewriter>
    static constexpr void rewrite(Rewriter& writer, int n) {
        writer.copy(n);
        if (held.of[n] == 0) return;
        if (!writer.to.counting) writer.to.nodes[writer.moved[n]].held_axes = held.of[n];
        int const zero = writer.append_alone({.kind = node_kind::integer_number});
        for (int result = n; result < n + before::graph.body(n).results; ++result)
            for (int axis = 0; axis < before::rank; ++axis)
                if (has_axis(held.of[n], axis))
                    writer.moved[result] = writer.append_alone({.kind = node_kind::level,
                                                                .axis = axis,
                                                                .lo = {anchor::start, zero},
                                                                .source = writer.moved[result],
                                                                .location = before::graph.nodes[result].location});
    }
};

template <class TypedGraph, class Terms, class Pass = hoisting<typename TypedGraph::program_graph_type, Terms>>
using after_hoist = typed_graph<std::conditional_t<Pass::held.any, rewritten<Pass>, typename Pass::before>,
                                typename TypedGraph::argument_elements>;

}  // namespace isotach::detail
