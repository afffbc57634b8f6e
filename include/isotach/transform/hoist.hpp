// The pass that computes a stage once along the axes that it does not vary along, where its readers do: a flux's
// weights once, and not once for each tracer. The readers get it through a level along each such axis, so it is stored.
#pragma once

#include <isotach/language/hints.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/rewriter.hpp>
#include <isotach/transform/typed_graph.hpp>
#include <isotach/transform/variation.hpp>

#include <bit>
#include <type_traits>

namespace isotach::detail {

template <class Graph>
struct hoisting_terms {
    axis_set axes = 0;  // That the loops have, apart from those that only fill up their number.
    axis_set of_arguments[Graph::arguments + 1]{};
    double read_cost = 0, load_cost = 0,
           min_gain = 0;        // In additions: from a cache, from memory, and to repay a kernel.
    bool stays[Graph::size]{};  // For a plain number, and a stage that a hint keeps out of memory.
};

template <class Graph>
struct held_axes {
    axis_set of[Graph::size]{};  // For each stage.
    bool any = false;

    constexpr held_axes(Graph const& graph, reaches<Graph> const& reach, hoisting_terms<Graph> const& terms) {
        variation const varies(graph, terms.of_arguments);
        axis_set of_readers[Graph::size]{};
        for (int n = 0; n < Graph::size; ++n)
            for (int input = 0; graph.is_stage(n) && reach.is_read(n) && input < graph.body(n).arity; ++input)
                if (graph.body(n).inputs[input].is_read())
                    of_readers[graph.nodes[graph.input(n, input)].stage] |= varies.of[n];

        // No level lies along a mesh, or along its slots.
        axis_set const open =
            graph.mesh_axis < 0 ? terms.axes : terms.axes & ~only_axis(graph.mesh_axis) & ~only_axis(Graph::rank - 1);
        // An array of three axes or more is taken to come from memory each time, and one of fewer from a cache.
        auto const load_cost = [&](int n) { return std::popcount(varies.of[n]) >= 3 ? terms.load_cost : 0; };
        double
            cost[Graph::size]{};  // Of a stage's arithmetic and reads, with those of the stages that are inlined in it.
        for (int n = 0; n < Graph::size; ++n) {
            if (!graph.is_stage(n) || terms.stays[n]) continue;
            auto const& body = graph.body(n);
            cost[n] = body.cost;
            for (int input = 0; input < body.arity; ++input) {
                int const read = graph.input(n, input);
                auto const& source = graph.nodes[read];
                if (!body.inputs[input].is_read() || !source.is_array() || terms.stays[source.stage]) continue;
                cost[n] += source.kind == node_kind::stage
                               ? cost[source.stage] / graph.body(source.stage).results
                               : terms.read_cost * body.inputs[input].count + load_cost(read);
            }
            axis_set const lacked = open & ~varies.of[n];
            double const stored = body.results * (terms.read_cost + load_cost(n));
            if ((lacked & of_readers[n]) == 0 || graph.nodes[n].has_slots || cost[n] < stored + terms.min_gain)
                continue;
            of[n] = lacked, cost[n] = stored, any = true;
        }
    }
};

/// `Terms::make()` gives the `hoisting_terms`.
template <class ProgramGraph, class Terms>
struct hoisting {
    using before = ProgramGraph;
    static constexpr held_axes held{before::graph, reaches_of<before>, Terms::make()};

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
