// The pass that writes a scan's last level straight to an output that lacks the scan's dimension, as rain at the
// surface. The result then reads the level's source, and its output lies on that level alone. Otherwise the scan would
// be stored, with all its results, for a later kernel to read the level.
#pragma once

#include <isotach/transform/reach.hpp>
#include <isotach/transform/rewriter.hpp>
#include <isotach/transform/typed_graph.hpp>
#include <isotach/transform/variation.hpp>

#include <type_traits>

namespace isotach::detail {

/// In additions. The stages between a level and a result come to be computed on every level.
inline constexpr int max_sunk_cost = 100;

template <class Graph>
struct sunk_levels {
    int of[Graph::size]{};  // For a level, and for a stage that is computed from such: that level. Otherwise -1.
    scan_order order;
    bool any = false;

    constexpr sunk_levels(Graph const& graph, reaches<Graph> const& reach) {
        int scan = -1;
        for (int n = 0; n < Graph::size; ++n)
            if (graph.is_stage(n) && reach.is_computed(n) && graph.scan_order_of(n).axis >= 0) scan = n;
        if (scan < 0) return;
        order = graph.scan_order_of(scan);
        if (pinned(reach.computed[scan], order.axis) != extent<Graph::rank>::of({})) return;
        if (!follow_levels(graph, reach, scan)) return;
        for (int const result : graph.results) any |= of[result] >= 0;
    }

    /// Whether no output or stage has levels of its own. `axes` has those of each output, and then of each argument.
    constexpr bool suits(Graph const& graph, axis_set const* axes) const {
        variation const varies(graph, axes + Graph::result_count);
        for (int n = 0; n < Graph::size; ++n)
            if (of[n] >= 0 && has_axis(varies.of[n], order.axis)) return false;
        for (int n = 0; n < Graph::result_count; ++n)
            if (of[graph.results[n]] >= 0 && has_axis(axes[n], order.axis)) return false;
        return true;
    }

private:
    constexpr bool is_at_end(Graph const& graph, node<Graph::rank> const& level) const {
        auto const& distance = graph.nodes[level.lo.distance];
        bool const is_forward = order.direction > 0;
        return level.kind == node_kind::level && level.axis == order.axis && distance.is_number() &&
               level.lo.from == (is_forward ? anchor::end : anchor::start) &&
               distance.integer_value == (is_forward ? 1 : 0);
    }

    /// Returns whether all that is computed from the levels can be computed on their level instead.
    constexpr bool follow_levels(Graph const& graph, reaches<Graph> const& reach, int scan) {
        bool follows_scan[Graph::size]{};
        int cost = 0;
        for (int n = 0; n < Graph::size; ++n) {
            auto const& own = graph.nodes[n];
            of[n] = -1;
            if (own.kind == node_kind::level && reach.is_read(n)) {
                if (of[own.source] >= 0) return false;
                if (follows_scan[own.source] && !is_at_end(graph, own)) return false;
                if (follows_scan[own.source]) of[n] = n;
            } else if (graph.is_stage(n) && reach.is_computed(n)) {
                follows_scan[n] = n == scan;
                bool is_in_column = true;
                for (int input = 0; input < graph.body(n).arity; ++input) {
                    auto const& read = graph.body(n).inputs[input];
                    if (!read.is_read()) continue;
                    int const level = of[graph.input(n, input)];
                    follows_scan[n] |= follows_scan[graph.input(n, input)];
                    if (level < 0) continue;
                    is_in_column &= read.reach == extent<Graph::rank>::of({}) && read.indirect_reads == 0 &&
                                    (of[n] < 0 || graph.nodes[of[n]].is_staggered == graph.nodes[level].is_staggered);
                    of[n] = level;
                }
                if (of[n] < 0) continue;
                cost += graph.body(n).cost;
                if (!is_in_column || cost > max_sunk_cost) return false;
            } else if (own.kind == node_kind::stage) {
                of[n] = of[own.stage];
                follows_scan[n] = follows_scan[own.stage];
            }
        }
        return true;
    }
};

template <class ProgramGraph>
struct sinking {
    using before = ProgramGraph;
    static constexpr sunk_levels sunk{before::graph, reaches_of<before>};

    /// A level stays in the graph, where it says on which index its results lie.
    template <class Rewriter>
    static constexpr void rewrite(Rewriter& writer, int n) {
        writer.copy(n);
        if (sunk.of[n] != n) return;
        writer.moved[n] = writer.moved[before::graph.nodes[n].source];
    }

    static constexpr void finish(auto& made) {
        made.ending = sunk.order;
        for (int n = 0; n < made.result_count; ++n)
            made.result_levels[n] = max_of(sunk.of[before::graph.results[n]], 0);
    }
};

template <class TypedGraph, axis_set... Axes>
constexpr auto sink_levels() {
    using before = typename TypedGraph::program_graph_type;
    // Results that are reduced have no outputs.
    if constexpr (sizeof...(Axes) > before::graph.arguments && before::graph.has(node_kind::level)) {
        using pass = sinking<before>;
        constexpr bool changes = [] {
            axis_set const axes[] = {Axes...};
            return pass::sunk.any && pass::sunk.suits(before::graph, axes);
        }();
        return std::type_identity<std::conditional_t<changes, rewritten<pass>, before>>{};
    } else {
        return std::type_identity<before>{};
    }
}

template <class TypedGraph, axis_set... Axes>
using after_sink =
    typed_graph<typename decltype(sink_levels<TypedGraph, Axes...>())::type, typename TypedGraph::argument_elements>;

}  // namespace isotach::detail
