// Slack: where a kernel's reads can fall outside the region of what they read. A kernel computes every inlined stage at
// every offset that any piece reads, so that it stays straight code. It tests only the loads and stores with slack.
#pragma once

#include <isotach/plan/kernel_io.hpp>

namespace isotach::detail {

/// The offsets at which each source may be read, and those at which it is read whichever pieces apply.
template <class Graph>
struct read_offsets {
    using extent_type = extent<Graph::rank>;
    extent_type possible[Graph::size], certain[Graph::size];
    extent_type certain_result[Graph::size];  // The same for each result of a stage.

    /// From the program's results, through all of it.
    constexpr explicit read_offsets(Graph const& graph) {
        for (int const result : graph.results) start_at(graph, result);
        for (int n = Graph::size - 1; n >= 0; --n) {
            if (graph.nodes[n].kind == node_kind::level)
                possible[graph.nodes[graph.nodes[n].source].stage].extend(widened(possible[n], graph.nodes[n].axis));
            if (graph.is_stage(n)) pass_through(graph, n);
        }
    }

    /// From a kernel's targets, through what it computes.
    constexpr read_offsets(Graph const& graph, kernel_io<Graph> const& kernel) {
        for (int n = 0; n < kernel.targets.count; ++n) start_at(graph, kernel.targets[n]);
        for (int n = 0; n < kernel.computed.count; ++n)
            if (graph.is_stage(kernel.computed[n])) pass_through(graph, kernel.computed[n]);
    }

    /// All axes, for a source whose region can be empty.
    constexpr axis_set slack(int source) const { return differing(certain[source], possible[source]); }

    /// The axes along which a stage may be computed where a result's reads do not exist.
    constexpr axis_set slack_of_results(Graph const& graph, int stage) const {
        axis_set axes = 0;
        for (int n = 0; graph.body(stage).is_uneven && n < graph.body(stage).results; ++n)
            axes |= differing(certain_result[stage + n], possible[stage]);
        return axes;
    }

private:
    static constexpr axis_set differing(extent_type const& inner, extent_type const& outer) {
        axis_set axes = 0;
        for (int axis = 0; axis < Graph::rank; ++axis)
            if (!inner.any || inner.size(axis) != outer.size(axis)) axes |= only_axis(axis);
        return axes;
    }

    /// Along the axis of a scan or a level, more is needed than any offsets say.
    static constexpr extent_type widened(extent_type offsets, int axis) {
        if (axis >= 0) --offsets.lo[axis], ++offsets.hi[axis];
        return offsets;
    }

    constexpr void start_at(Graph const& graph, int node) {
        int const source = graph.nodes[node].stage;
        possible[source] = certain[source] = certain_result[node] = extent_type::of({});
    }

    constexpr void pass_through(Graph const& graph, int stage) {
        auto const& body = graph.body(stage);
        extent_type const from = widened(possible[stage], graph.scan_order_of(stage).axis);
        for (int n = 0; n < body.arity; ++n)
            possible[graph.nodes[graph.input(stage, n)].stage].extend(from + body.inputs[n].reach);
        auto const pass = [&](int node, result_set results) {
            for (int n = 0; n < body.arity; ++n) {
                extent_type always = body.reach(n, results);
                for (int piece = 0; piece < body.pieces.count && n >= body.pieces.conditions(); ++piece)
                    always = always.intersect(body.pieces.traces[piece]->reach(n - body.pieces.conditions(), results));
                always = always + (node < 0 ? certain[stage] : certain_result[node]);
                certain_result[graph.input(stage, n)].extend(always);
                certain[graph.nodes[graph.input(stage, n)].stage].extend(always);
            }
        };
        graph.for_each_result_set(stage, [&](int a, int b) { return certain_result[a] == certain_result[b]; }, pass);
    }
};

/// For each target of a kernel and then each node that it loads, the axes along which accesses are tested.
template <class Graph>
struct axes_to_guard {
    axis_set of[2 * Graph::size + Graph::result_count]{};
    bool any = false;

    constexpr axes_to_guard() = default;

    /// `per_output_axes` are the axes along which the outputs' boxes may differ.
    constexpr axes_to_guard(Graph const& graph, kernel_io<Graph> const& kernel, axis_set per_output_axes) {
        axis_set everywhere = only_axis(kernel.scanning.axis);
        auto const stage_of = [&](int target) { return graph.nodes[kernel.targets[target]].stage; };
        if (kernel.is_last) {
            everywhere |= per_output_axes;
        } else if (stage_of(0) != stage_of(kernel.targets.count - 1)) {
            read_offsets const program(graph);
            everywhere |= per_output_axes | only_axis(graph.mesh_axis);
            for (int n = 0; n < kernel.targets.count; ++n)
                everywhere |= program.slack(stage_of(n)) | program.slack_of_results(graph, stage_of(n));
        } else if (graph.body(stage_of(0)).is_uneven) {
            everywhere |= per_output_axes | read_offsets(graph).slack_of_results(graph, stage_of(0));
        }
        read_offsets const local(graph, kernel);
        for (int n = 0; n < kernel.targets.count; ++n) of[n] = everywhere;
        for (int n = 0; n < kernel.loaded.count; ++n) {
            int const source = graph.nodes[kernel.loaded[n]].stage;
            // The reads at neighbours may be certain, and hide that those at the point itself are not.
            bool const hides =
                kernel.read_indirectly.has(source) && kernel.direct.has(source) && graph.has(node_kind::range);
            of[kernel.targets.count + n] = everywhere | local.slack(source) | (hides ? only_axis(graph.mesh_axis) : 0);
        }
        for (axis_set const axes : of) any |= axes != 0;
    }
};

}  // namespace isotach::detail
