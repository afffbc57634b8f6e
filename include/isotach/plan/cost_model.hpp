// What the planner knows of a machine and of a run. Costs count additions, as traces do.
#pragma once

#include <isotach/language/hints.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/scales.hpp>

#include <cstdint>

namespace isotach::detail {

enum class window_kind : std::uint8_t {
    rings,   // Of rows, in one thread's memory.
    lanes,   // A thread's registers, which its neighbours along x read by shuffle.
    planes,  // The same, but its neighbours along x and the layers read them through a block's memory.
};

/// The sliding windows that one kernel can have.
struct window_model {
    window_kind kind = window_kind::rings;
    double cost = 0;  // Of passing a point through one.
    int max_stages = 0;
    int max_bytes = 0;                    // For one x. In planes, only those count that other threads read.
    int max_halo = 0;                     // The width that they add to a strip.
    double traffic = 1;                   // The cost of a sliding kernel's bytes, over a register tile's.
    int free_bytes = 0;                   // The registers that one x can take for nothing,
    double crowding = 0;                  // and how much each further byte slows the arithmetic.
    int tile_width = 0, tile_layers = 0;  // Of a typical block, in planes.

    /// The work on a block's tile and a rim round it, over that on the tile alone. A point of the rim costs as two.
    constexpr double with_rim(double width, double layers) const {
        return 1 + 2 * (width / tile_width + layers / tile_layers);
    }
};

/// What a backend tells the planner.
struct cost_model {
    int width, rows;            // A typical register tile.
    int store_cost;             // Of writing a double to a temporary and reading it back.
    int kernel_limit;           // The most arithmetic in one register tile, which bounds code size and registers.
    int private_stride = 0;     // Above 0, scans share a launch, and a column's values between them lie this far apart.
    bool reduces = false;       // Whether a reduction takes the last kernel's points, in an order of its own.
    double byte_cost = 1;       // Of moving a byte of an argument.
    double read_cost = 0;       // Of reading a value that is not in a register, but near.
    double mesh_read_cost = 0;  // The same on a mesh, where many are of indices and weights that all levels share.
    double neighbour_cost = 0;  // What it costs more at a neighbour that all lanes share,
    double gather_cost = 0;     // and at one for each lane, whatever the size of the reals.
    double serial_share = 0.25;     // Of the lesser of arithmetic and traffic, which does not overlap with the other.
    int share_cost = 0;             // Above 0, the lanes of a register tile share the stages that cost this much.
    int scanned_rows = 1;           // Of a typical register tile of a scan, which has one column.
    double scan_factor = 1;         // On the cost of its arithmetic and reads.
    int block_columns = 0;          // Above 0, threads can share the levels of this many columns (column_blocks.hpp).
    int block_arrays = 0;           // Above 0, they also do across axis 0, if a solver has this many arrays.
    int block_store_cost = 0;       // Above 0, it replaces `store_cost` there.
    bool trims_long_guards = true;  // Whether the guards of a long scan leave out needless axes too.
    window_model windows{};
    window_model planes{};  // Another choice, for a program that reads along three axes.
};

/// For each node, what a run adds to the graph.
template <class Graph>
struct plan_request {
    int bytes[Graph::size]{};  // Of a point; 0 for a node that is the same everywhere, or is not in memory.
    placement hints[Graph::size]{};
    double density[Graph::size]{};  // Its values, over the points of a grid, or a mesh's cells or vertices.
    double real_size = 1;           // Of its reals, over a double's: smaller ones are faster.

    /// All fields hold doubles.
    constexpr explicit plan_request(Graph const& graph) {
        for (int node = 0; node < Graph::size; ++node) {
            bytes[node] = graph.nodes[node].is_array() ? sizeof(double) : 0;
            density[node] = 1;
        }
        if (graph.scaled_axes() == 0) return;
        node_scales const scales(graph);
        for (int node = 0; node < Graph::size; ++node) density[node] = scales.density(graph.nodes[node].stage);
    }

    constexpr bool has_hint(placement wanted) const {
        for (placement const hint : hints)
            if (hint == wanted) return true;
        return false;
    }

    constexpr bool has_hints() const {
        return has_hint(placement::inlined) || has_hint(placement::windowed) || has_hint(placement::stored);
    }

    constexpr int stage_bytes(Graph const& graph, int source) const {
        int total = bytes[source];
        for (int n = 1; graph.is_stage(source) && n < graph.body(source).results; ++n) total += bytes[source + n];
        return total;
    }
};

}  // namespace isotach::detail
