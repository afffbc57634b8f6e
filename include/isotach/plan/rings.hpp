// Windows in memory. A kernel falls into parts: one for each windowed stage, which fills a ring of rows, and one for
// its targets. A part works one row beyond the last that its readers need, so all parts can share one loop over a row.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/kernel_io.hpp>
#include <isotach/plan/window.hpp>

namespace isotach::detail {

/// Stands for the part that writes the kernel's targets.
inline constexpr int targets_part = -1;

template <class Graph>
class rings {
    using extent_type = extent<Graph::rank>;

public:
    node_list<Graph::size> stages;    // The windowed ones, the last first.
    int first_reader[Graph::size]{};  // For each source that the kernel loads, the part that is farthest ahead in it.
    int warm_up = 0;                  // The rows before the targets' first at which a part starts.

    constexpr rings(Graph const& graph, kernel_io<Graph> const& kernel, int row_axis)
        : row_axis_(row_axis), offsets_(possible_offsets(graph, kernel)) {
        for (int n = 0; n < kernel.computed.count; ++n)
            if (kernel.windows.has(kernel.computed[n])) stages.add(kernel.computed[n]);
        for (int n = -1; n < stages.count; ++n) {
            int const stage = n < 0 ? targets_part : stages[n];
            kernel_io const part(graph, kernel, stage);
            auto const reads = possible_offsets(graph, part);
            extent_type const place = extent_type::of({}).with(row_axis, lead(stage), lead(stage) + 1);
            for (int m = 0; m < part.loaded.count; ++m) {
                int const source = graph.nodes[part.loaded[m]].stage;
                extent_type const rows = place + reads.of_source[source];
                if (read_[source].empty() || rows.hi[row_axis] > read_[source].hi[row_axis])
                    first_reader[source] = stage;
                read_[source].extend(rows);
            }
            if (n >= 0) warm_up = max_of(warm_up, window_of(stage).warm_up(region(stage)));
        }
    }

    constexpr window<Graph::rank> window_of(int stage) const { return {read_[stage], {1, 1, row_axis_}, 1}; }

    /// The rows by which a part is ahead of the targets.
    constexpr int lead(int part) const { return part == targets_part ? 0 : window_of(part).lead(); }

    /// The offsets from the targets at which a part works.
    constexpr extent_type region(int part) const {
        return part == targets_part ? extent_type::of({}) : offsets_.of_source[part];
    }

private:
    int row_axis_;
    bounds<Graph, extent_type, false> offsets_;
    extent_type read_[Graph::size];  // Where the parts read each source. Rows count from the targets'.
};

}  // namespace isotach::detail
