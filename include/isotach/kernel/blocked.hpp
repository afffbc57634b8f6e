// A kernel of a plan as a type, and the same kernel in blocks of one shape.
#pragma once

#include <isotach/kernel/typed.hpp>
#include <isotach/plan/planned.hpp>
#include <isotach/plan/schedule.hpp>
#include <isotach/plan/slack.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Plan, int Number, axis_set Ragged = 0>
struct kernel {
    using program = typename Plan::program;
    using plan = Plan;
    static constexpr auto const& contents = plan::template contents<Number>;
    static constexpr bool is_last = contents.is_last;
    static constexpr int target_count = contents.targets.count;
    static constexpr int direction = contents.way.direction;  // Of its scans, which run along its rows.
    static constexpr bool is_scan = direction != 0;
    static constexpr bool slides = contents.slides;
    static constexpr bool gathers = contents.gathers;
    static constexpr int row_axis = is_scan ? contents.way.axis : plan::cuts.row_axis;

    using fenced_type = fenced_axes<std::remove_const_t<decltype(program::graph)>>;
    static constexpr fenced_type fenced =
        Ragged != 0 || program::graph.is_anchored() ? fenced_type(program::graph, contents, Ragged) : fenced_type();
    /// Whether it computes its stages only where they are needed.
    static constexpr bool is_exact = !fenced.any && !program::graph.has(node_kind::range);
    /// Neighbours are clamped to fences too.
    static constexpr int fence_count = fenced.any || gathers ? contents.targets.count + contents.loaded.count : 0;
};

/// The nodes whose values a block keeps.
template <class Graph, class Schedule>
constexpr auto held_nodes(Graph const& graph, kernel_contents<Graph> const& contents, Schedule const& order,
                          bool const* is_weak) {
    node_list<Graph::size> nodes;
    for (int n = 0; n < contents.computed.count; ++n)
        if (!contents.gathered.has(graph.nodes[contents.computed[n]].stage)) nodes.add(contents.computed[n]);
    for (int n = 0; n < contents.loaded.count; ++n)
        if (int const node = contents.loaded[n]; order.is_preloaded(graph.nodes[node].stage) && !is_weak[node])
            nodes.add(node);
    return nodes;
}

template <class Kernel, int Columns, int Rows, int ShareCost = 0, int LoadAhead = -1>
struct blocked : Kernel {
    static constexpr int columns = Columns;
    static constexpr int rows = Rows;
    static constexpr schedule<std::remove_const_t<decltype(Kernel::program::graph)>,
                              Kernel::contents.computed.count + Kernel::contents.loaded.count>
        order{Kernel::program::graph, Kernel::contents,
              block_shape{Columns, Rows, Kernel::row_axis, Kernel::direction < 0},
              schedule_options{ShareCost, LoadAhead, Kernel::plan::request.bytes}};

    static constexpr auto held = held_nodes(Kernel::program::graph, Kernel::contents, order, Kernel::program::is_weak);
};

}  // namespace isotach::detail
