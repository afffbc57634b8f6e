// Whether a program's scans run in blocks of columns. Each scan is then a kernel of its own, which one thread a column
// takes, and all threads of the block share the stages before and after it. A thread that took a column through all of
// them would have too few others beside it, or read against the grain of memory.
#pragma once

#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

/// Of the scans together, beyond which a block's other threads would mostly wait.
inline constexpr int max_scan_cost_in_blocks = 200;

/// In a block, a column's values lie this far apart. Where a warp's lanes lie along the levels, an odd number keeps
/// them in different banks, and whole cache lines need fewer columns.
constexpr int block_columns(cost_model const& model, int axis) {
    return axis == 0 ? model.block_columns / 2 : model.block_columns;
}
constexpr int block_stride(cost_model const& model, int axis) {
    return block_columns(model, axis) + (axis == 0 ? 1 : 0);
}

/// The axis of the scans, or -1 if they do not.
template <class Graph>
constexpr int block_scan_axis(Graph const& graph, reaches<Graph> const& reach, cost_model const& model) {
    scan_order first;
    bool turns = false;
    int cost = 0;
    int arrays = 0;
    for (int node = 0; node < Graph::size; ++node) {
        arrays += node < Graph::arguments && reach.is_read(node) && graph.nodes[node].is_array() ? 1 : 0;
        if (!graph.is_stage(node) || !reach.is_computed(node)) continue;
        scan_order const own = graph.scan_order_of(node);
        if (own.direction == 0) continue;
        if (first.direction == 0) first = own;
        if (own.axis != first.axis) return -1;
        turns |= own != first;
        cost += graph.body(node).cost;
    }
    bool const pays = first.axis == 0 || (turns && model.block_arrays > 0 && arrays >= model.block_arrays);
    return model.block_columns > 0 && pays && cost <= max_scan_cost_in_blocks && graph.ending.direction == 0
               ? first.axis
               : -1;
}

}  // namespace isotach::detail
