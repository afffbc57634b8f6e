// What the planner knows of a machine and of a run, and the time that it expects a kernel to take.
// Costs count additions, as traces do.
#pragma once

#include <isotach/plan/hints.hpp>
#include <isotach/plan/reach.hpp>

namespace isotach::detail {

/// The sliding windows that one kernel can have.
struct window_model {
    bool in_lanes = false;  // Whether they are a thread's registers, which its neighbours read by shuffle, or memory.
    int cost = 0;           // Of passing a point through one.
    int most_stages = 0;
    int most_bytes = 0;  // For one column.
    int most_halo = 0;   // The columns that they add to a strip.
};

/// What a backend tells the planner.
struct cost_model {
    int columns, rows;       // A typical block.
    int store_cost;          // Of writing a point of a temporary and reading it back.
    int kernel_limit;        // The most arithmetic in one block, which bounds code size and registers.
    int private_stride = 0;  // Above 0, scans share a launch, and a column's values between them lie this far apart.
    bool reduces = false;    // Whether a reduction takes the last kernel's points, in an order of its own.
    double byte_cost = 1;    // Of moving a byte of an argument.
    double read_cost = 0;    // Of reading a value that is not in a register, but near.
    window_model windows{};
};

/// A kernel's work for one point.
struct workload {
    double arithmetic = 0;
    double argument_bytes = 0, temporary_bytes = 0;

    constexpr double traffic(cost_model const& model) const {
        return model.byte_cost * argument_bytes + model.store_cost * temporary_bytes / (2 * sizeof(double));
    }

    /// The two overlap, but not perfectly.
    constexpr double time(cost_model const& model) const {
        return greater(arithmetic, traffic(model)) + lesser(arithmetic, traffic(model)) / 4;
    }
};

/// For each node, what a run adds to the graph.
template <class Graph>
struct plan_request {
    int bytes[Graph::size]{};  // Of a point; 0 for a node that is the same everywhere, or is not in memory.
    placement wishes[Graph::size]{};

    /// All fields hold doubles.
    constexpr explicit plan_request(Graph const& graph) {
        for (int node = 0; node < Graph::size; ++node) bytes[node] = graph.nodes[node].is_array() ? sizeof(double) : 0;
    }

    constexpr bool wishes_for(placement wanted) const {
        for (placement const wish : wishes)
            if (wish == wanted) return true;
        return false;
    }

    constexpr int stage_bytes(Graph const& graph, int source) const {
        int total = bytes[source];
        for (int n = 1; graph.is_stage(source) && n < graph.body(source).results; ++n) total += bytes[source + n];
        return total;
    }
};

}  // namespace isotach::detail
