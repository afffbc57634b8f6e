// Where a kernel's reads can fall outside the region of what they read. A kernel computes every inlined stage at every
// offset that any piece reads, so that it stays straight code. It guards only the loads and stores that can.
#pragma once

#include <isotach/plan/kernel_io.hpp>
#include <isotach/transform/bounds.hpp>

namespace isotach::detail {

/// Where offsets count from, and the nodes that they pass through.
template <class Graph>
struct scope {
    node_list<Graph::size + Graph::result_count> targets;
    node_set<Graph::size> inside;

    constexpr explicit scope(Graph const& whole_program) {
        for (int const result : whole_program.results) targets.add(result);
        for (int n = 0; n < Graph::size; ++n) inside.insert(n);
    }
    constexpr explicit scope(kernel_io<Graph> const& kernel) : targets(kernel.targets) {
        for (int n = 0; n < kernel.computed.count; ++n) inside.insert(kernel.computed[n]);
    }

    template <bool PerResult>
    constexpr auto at_targets(Graph const& graph) const {
        bounds<Graph, extent<Graph::rank>, PerResult> found;
        for (int n = 0; n < targets.count; ++n) found.need(graph, targets[n], extent<Graph::rank>::of({}));
        return found;
    }
};

/// The offsets at which each source may be read.
template <class Graph>
constexpr auto possible_offsets(Graph const& graph, auto const& program_or_kernel) {
    using extent_type = extent<Graph::rank>;
    // Along the axis of a scan or a level, more is needed than any offsets say.
    auto const widened = [](extent_type const& offsets, int axis) {
        return axis >= 0 ? offsets.with(axis, offsets.lo[axis] - 1, offsets.hi[axis] + 1) : offsets;
    };
    scope<Graph> const within(program_or_kernel);
    auto found = within.template at_targets<false>(graph);
    auto const through_level = [&](int n, extent_type const& own) {
        if (within.inside.has(n)) found.need(graph, graph.nodes[n].source, widened(own, graph.nodes[n].axis));
    };
    auto const through_stage = [&](int stage, extent_type const& own, result_set) {
        extent_type const from = widened(own, graph.scan_order_of(stage).axis);
        for (int n = 0; within.inside.has(stage) && n < graph.body(stage).arity; ++n)
            found.need(graph, graph.input(stage, n), from + graph.body(stage).inputs[n].reach);
    };
    found.infer(graph, through_level, through_stage);
    return found;
}

/// Those at which it is read whichever pieces apply.
template <class Graph>
constexpr auto certain_offsets(Graph const& graph, auto const& program_or_kernel) {
    using extent_type = extent<Graph::rank>;
    scope<Graph> const within(program_or_kernel);
    auto found = within.template at_targets<true>(graph);
    auto const through_stage = [&](int stage, extent_type const& own, result_set results) {
        auto const& body = graph.body(stage);
        for (int n = 0; within.inside.has(stage) && n < body.arity; ++n) {
            extent_type always = body.reach(n, results);
            for (int piece = 0; piece < body.pieces.count && n >= body.pieces.conditions(); ++piece)
                always = always.intersect(body.pieces.traces[piece]->reach(n - body.pieces.conditions(), results));
            found.need(graph, graph.input(stage, n), own + always);
        }
    };
    found.infer(graph, [](int, extent_type const&) {}, through_stage);
    return found;
}

template <class Graph>
class uncertain_axes {
public:
    constexpr uncertain_axes(Graph const& graph, auto const& program_or_kernel)
        : possible_(possible_offsets(graph, program_or_kernel)), certain_(certain_offsets(graph, program_or_kernel)) {}

    /// The axes along which more of a source may be read than is certain: all of them, if its region can be empty.
    constexpr axis_set of(int source) const { return between(certain_.of_source[source], source); }

    /// The axes along which a stage may be computed where a result's reads do not exist.
    constexpr axis_set of_results(Graph const& graph, int stage) const {
        axis_set axes = 0;
        for (int n = 0; graph.body(stage).is_uneven && n < graph.body(stage).results; ++n)
            axes |= between(certain_.of_result[stage + n], stage);
        return axes;
    }

    /// The axes along which two sources may be read at different offsets.
    constexpr axis_set unlike(int a, int b) const {
        axis_set axes = 0;
        for (int axis = 0; axis < Graph::rank; ++axis)
            if (possible_.of_source[a].with(axis, possible_.of_source[b]) != possible_.of_source[a])
                axes |= only_axis(axis);
        return axes;
    }

private:
    constexpr axis_set between(extent<Graph::rank> const& certain, int source) const {
        axis_set axes = 0;
        for (int axis = 0; axis < Graph::rank; ++axis)
            if (certain.empty() || certain.size(axis) != possible_.of_source[source].size(axis))
                axes |= only_axis(axis);
        return axes;
    }

    bounds<Graph, extent<Graph::rank>, false> possible_;
    bounds<Graph, extent<Graph::rank>> certain_;
};

/// Among the axes along which outputs' boxes may differ, it says that one has a domain of its own, which may be empty.
inline constexpr axis_set has_own_domains = only_axis(31);

/// Those along which such outputs make reads uncertain.
template <int Rank>
constexpr axis_set uncertain_by_outputs(axis_set per_output_axes) {
    return (per_output_axes & has_own_domains) != 0 ? only_axis(Rank) - 1 : per_output_axes;
}

/// Leaves out the axes along which a source's region is either the run's own, perhaps shifted, or else empty.
template <class Graph>
class needless_axes {
public:
    constexpr needless_axes(Graph const& graph, axis_set per_output_axes)
        : offsets_(possible_offsets(graph, graph)), uneven_(per_output_axes) {
        for (int n = 0; n < Graph::size; ++n) {
            auto const& each = graph.nodes[n];
            if (each.kind == node_kind::range || each.kind == node_kind::level) uneven_ |= only_axis(each.axis);
            if (graph.is_stage(n)) uneven_ |= each.held_axes | only_axis(graph.scan_order_of(n).axis);
        }
    }

    /// One axis remains, since a test along any shows that a region is empty.
    constexpr axis_set removed_from(axis_set axes, int source) const {
        for (int axis = Graph::rank - 1; axis >= 0; --axis)
            if (!has_axis(uneven_, axis) && offsets_.of_source[source].size(axis) == 1 && axes != only_axis(axis))
                axes &= ~only_axis(axis);
        return axes;
    }

private:
    bounds<Graph, extent<Graph::rank>, false> offsets_;
    axis_set uneven_;
};

/// For each target of a kernel and then each node that it loads, the axes along which accesses are tested.
template <class Graph>
struct axes_to_guard {
    axis_set of[2 * Graph::size + Graph::result_count]{};
    bool any = false;

    constexpr axes_to_guard() = default;

    /// `per_output_axes` are the axes along which the outputs' boxes may differ. If it `trims`, needless ones are left
    /// out.
    constexpr axes_to_guard(Graph const& graph, kernel_io<Graph> const& kernel, axis_set per_output_axes, bool trims) {
        axis_set const by_outputs = uncertain_by_outputs<Graph::rank>(per_output_axes);
        axis_set everywhere = only_axis(kernel.scanning.axis);
        auto const stage_of = [&](int target) { return graph.nodes[kernel.targets[target]].stage; };
        constexpr axis_set all = only_axis(Graph::rank) - 1;
        if (kernel.is_last) {
            everywhere |= by_outputs;
        } else if (graph.scaled_axes() != 0) {
            // Offsets do not tell where such stages are needed.
            if (stage_of(0) != stage_of(kernel.targets.count - 1) || graph.body(stage_of(0)).is_uneven)
                everywhere = all;
        } else if (stage_of(0) != stage_of(kernel.targets.count - 1)) {
            uncertain_axes<Graph> const program(graph, graph);
            everywhere |= by_outputs | only_axis(graph.mesh_axis);
            for (int n = 0; n < kernel.targets.count; ++n)
                everywhere |= program.of(stage_of(n)) | program.of_results(graph, stage_of(n)) |
                              program.unlike(stage_of(n), stage_of(0));
        } else if (graph.body(stage_of(0)).is_uneven) {
            everywhere |= by_outputs | uncertain_axes<Graph>(graph, graph).of_results(graph, stage_of(0));
        }
        uncertain_axes<Graph> const local(graph, kernel);
        needless_axes<Graph> const needless(graph, trims ? per_output_axes : all);
        for (int n = 0; n < kernel.targets.count; ++n) of[n] = needless.removed_from(everywhere, stage_of(n));
        for (int n = 0; n < kernel.loaded.count; ++n) {
            int const source = graph.nodes[kernel.loaded[n]].stage;
            // The reads at neighbours may be certain, and hide that those at the point itself are not.
            bool const hides =
                kernel.read_indirectly.has(source) && kernel.direct.has(source) && graph.has(node_kind::range);
            of[kernel.targets.count + n] =
                needless.removed_from(everywhere | local.of(source) | (hides ? only_axis(graph.mesh_axis) : 0), source);
            if (kernel.is_scaled && kernel.read_indirectly.has(source) && kernel.direct.has(source))
                of[kernel.targets.count + n] = all;
        }
        for (axis_set const axes : of) any |= axes != 0;
    }
};

}  // namespace isotach::detail
