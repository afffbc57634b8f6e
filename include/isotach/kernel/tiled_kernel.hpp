// A kernel of a plan as a type, and the same kernel in register tiles of one shape.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/program_plan.hpp>
#include <isotach/plan/schedule.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <type_traits>

namespace isotach::detail {

/// In additions a point. A scan that costs more, as a physics scheme does, takes one level at a time, and its
/// arithmetic is compiled once.
inline constexpr int long_scan_cost = 700;

template <class Plan, int Number, axis_set PerOutputAxes = 0>
struct kernel {
    using program = typename Plan::program;
    using plan = Plan;
    static constexpr auto const& io = plan::template io<Number>;
    static constexpr bool is_last = io.is_last;
    static constexpr int target_count = io.targets.count;
    static constexpr int direction = io.scanning.direction;  // Of its scans, which run along its rows.
    static constexpr bool is_scan = direction != 0;
    static constexpr bool slides = io.slides;
    static constexpr bool has_planes = slides && plan::fusion.has_planes;
    static constexpr bool is_indirect = io.is_indirect, is_scaled = io.is_scaled;
    static constexpr int block_axis = plan::launches.is_in_block[Number] ? plan::launches.block_axis : -1;
    static constexpr bool is_long_scan = [] {
        int cost = 0;
        for (int n = 0; is_scan && !is_indirect && n < io.computed.count; ++n)
            if (program::graph.is_stage(io.computed[n])) cost += program::graph.body(io.computed[n]).cost;
        return cost > long_scan_cost;
    }();
    static constexpr int row_axis = is_scan ? io.scanning.axis : plan::fusion.row_axis;

    using guarded_axes_type = axes_to_guard<std::remove_const_t<decltype(program::graph)>>;
    static constexpr guarded_axes_type guarded_axes =
        PerOutputAxes != 0 || plan::reach.is_position_dependent
            ? guarded_axes_type(program::graph, io, PerOutputAxes, !is_long_scan || plan::model.trims_long_guards)
            : guarded_axes_type();
    /// Whether it computes its stages only where they are needed.
    static constexpr bool is_exact = !guarded_axes.any && !program::graph.has(node_kind::range);
    /// Reads at neighbours and at other scales use guards too.
    static constexpr int guard_count =
        guarded_axes.any || is_indirect || is_scaled ? io.targets.count + io.loaded.count : 0;
};

struct member_outline {
    int node = 0;
    axis_set guarded_axes = 0;
};

template <class Kernel>
inline constexpr auto members_of = [] {
    coordinates<member_outline, Kernel::target_count + Kernel::io.loaded.count> all;
    for (int m = 0; m < Kernel::target_count + Kernel::io.loaded.count; ++m)
        all.along[m] = {Kernel::io.node_of(m), Kernel::guarded_axes.of[m]};
    return all;
}();

template <class Kernel>
struct member_entries : entries_of<members_of<Kernel>> {};

/// Of a member of a kernel's composite: the targets, and then what it loads.
template <class Kernel, int M>
inline constexpr member_outline member_at = member_entries<Kernel>::template at<M>();

/// The nodes whose values a register tile keeps.
template <class Graph, class Schedule>
constexpr auto held_nodes(Graph const& graph, kernel_io<Graph> const& io, Schedule const& order, bool const* is_weak) {
    node_list<Graph::size> nodes;
    for (int n = 0; n < io.computed.count; ++n)
        if (!io.read_indirectly.has(graph.nodes[io.computed[n]].stage)) nodes.add(io.computed[n]);
    for (int n = 0; n < io.loaded.count; ++n)
        if (int const node = io.loaded[n]; order.is_preloaded(graph.nodes[node].stage) && !is_weak[node])
            nodes.add(node);
    return nodes;
}

template <class Kernel, int Width, int Rows, int ShareCost = 0, int LoadAhead = -1, int Layers = 1>
struct tiled_kernel : Kernel {
    static constexpr int width = Width;
    static constexpr int rows = Rows;
    static constexpr int layers = Layers;
    static constexpr int layer_axis = Layers > 1 ? Kernel::plan::fusion.layer_axis : -1;
    static constexpr schedule<std::remove_const_t<decltype(Kernel::program::graph)>,
                              Kernel::io.computed.count + Kernel::io.loaded.count>
        order{Kernel::program::graph, Kernel::io,
              tile_shape{Width, Rows, Kernel::row_axis, Kernel::direction < 0, Layers, layer_axis},
              schedule_options{ShareCost, LoadAhead, Kernel::plan::request.bytes}};

    static constexpr auto held = held_nodes(Kernel::program::graph, Kernel::io, order, Kernel::program::is_weak);
};

template <int Rank>
struct source_outline {
    extent<Rank> bounds;
    int lead = 0;
    bool is_preloaded = false, is_weak = false, is_read_indirectly = false;
    int held = -1, loaded = -1, computed = -1, scan = -1;  // Its places in those lists.
};

template <class Tiled>
inline constexpr auto sources_of = [] {
    constexpr auto const& graph = Tiled::program::graph;
    coordinates<source_outline<graph.rank>, graph.size> all;
    for (int n = 0; n < graph.size; ++n) {
        int const source = graph.nodes[n].stage;
        all.along[n] = {Tiled::order.bounds(source), Tiled::order.lead(source), Tiled::order.is_preloaded(source),
                        Tiled::program::is_weak[n], Tiled::io.read_indirectly.has(source)};
    }
    for (int n = 0; n < Tiled::held.count; ++n) all.along[Tiled::held[n]].held = n;
    for (int n = 0; n < Tiled::io.loaded.count; ++n) all.along[Tiled::io.loaded[n]].loaded = n;
    for (int n = 0; n < Tiled::io.computed.count; ++n) all.along[Tiled::io.computed[n]].computed = n;
    for (int n = 0; n < Tiled::io.scans.count; ++n) all.along[Tiled::io.scans[n]].scan = n;
    return all;
}();

template <class Tiled>
struct source_entries : entries_of<sources_of<Tiled>> {};

/// What the schedule says of a node, in a small constant; language/outline.hpp has the reason.
template <class Tiled, int Node>
inline constexpr auto source_at = source_entries<Tiled>::template at<Node>();

}  // namespace isotach::detail
