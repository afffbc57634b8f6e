// Windows in memory. A kernel falls into parts: one for each windowed stage, which fills a ring of rows, and one for
// its targets. A part works one row beyond the last that its readers need, so all parts can share one loop over a row.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/kernel_io.hpp>

namespace isotach::detail {

/// Stands for the part that writes the kernel's targets.
inline constexpr int targets_part = -1;

template <class Graph>
struct rings {
    node_list<Graph::size> stages;  // The windowed ones, the last first.
    read_offsets<Graph> offsets;
    int first_reader[Graph::size]{};  // For each source that the kernel loads, the part that is farthest ahead in it.
    int warm_up = 0;                  // The rows before the targets' first at which a part starts.

    constexpr rings(Graph const& graph, kernel_io<Graph> const& kernel, int row_axis) : offsets(graph, kernel) {
        for (int n = 0; n < kernel.computed.count; ++n)
            if (kernel.windows.has(kernel.computed[n])) stages.add(kernel.computed[n]);
        for (int n = -1; n < stages.count; ++n) {
            int const stage = n < 0 ? targets_part : stages[n];
            kernel_io const part(graph, kernel, stage);
            read_offsets const reads(graph, part);
            for (int m = 0; m < part.loaded.count; ++m) {
                int const source = graph.nodes[part.loaded[m]].stage;
                extent<Graph::rank> const& box = reads.possible[source];
                extent<1> const rows{{{lead(stage) + box.lo[row_axis]}}, {{lead(stage) + box.hi[row_axis]}}, true};
                if (!read_[source].any || rows.hi[0] > read_[source].hi[0]) first_reader[source] = stage;
                read_[source].extend(rows);
            }
            warm_up = max_of(warm_up, lead(stage) - region(stage).lo[row_axis]);
        }
    }

    /// The rows by which a part is ahead of the targets.
    constexpr int lead(int part) const { return part == targets_part ? 0 : read_[part].hi[0] + 1; }

    /// The rows in a stage's ring.
    constexpr int depth(int stage) const { return read_[stage].size(0) + 1; }

    /// The offsets from the targets at which a part works.
    constexpr extent<Graph::rank> region(int part) const {
        return part == targets_part ? extent<Graph::rank>::of({}) : offsets.possible[part];
    }

private:
    extent<1> read_[Graph::size];  // The rows, from the targets', in which the parts read each source.
};

}  // namespace isotach::detail
