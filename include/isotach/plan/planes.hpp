// Windows of planes. A block of threads takes a tile of x and layers, and slides it along the rows. The kernel falls
// into parts, as in rings.hpp: one for each windowed stage, and one for its targets. A thread keeps its own column of a
// source in registers, and finds the others in a ring of planes that the block shares. Parts that can run between two
// barriers form a phase.
#pragma once

#include <isotach/plan/kernel_io.hpp>
#include <isotach/plan/required_points.hpp>

#include <climits>

namespace isotach::detail {

template <int Rank>
struct plane_source {
    extent<Rank> area;           // The offsets from the tile at which it is needed. Rows count from the strip's.
    extent<1> rows;              // That one step reads, from the targets' row.
    int first_shared = INT_MAX;  // The earliest of them that is read in another column.
    int phase = 0;
    bool is_listed = true;  // Whether all its reads lie at fixed offsets, along the three axes.

    constexpr int lead() const { return rows.last(0); }
    constexpr bool is_shared() const { return first_shared != INT_MAX; }
};

template <class Graph>
class planes {
    static constexpr int rank = Graph::rank;

public:
    /// Stands for the part that writes the kernel's targets.
    static constexpr int targets = Graph::size;

    node_list<Graph::size + 1> parts;  // The last first.
    plane_source<rank> of[Graph::size + 1];

    constexpr planes(Graph const& graph, kernel_io<Graph> const& kernel, tile_axes axes) : axes_(axes) {
        parts.add(targets);
        for (int n = 0; n < kernel.computed.count; ++n)
            if (kernel.windows.has(kernel.computed[n])) parts.add(kernel.computed[n]);
        of[targets] = {extent<rank>::of({}), extent<1>::of({})};
        node_set<Graph::size> read[Graph::size + 1], shared[Graph::size + 1];
        for (int n = 0; n < parts.count; ++n)
            note_reads(graph, {graph, kernel, n == 0 ? -1 : parts[n]}, of[parts[n]], read[n], shared[n]);
        for (int n = parts.count - 1; n >= 0; --n)
            for (int m = n + 1; m < parts.count; ++m)
                if (int& phase = of[parts[n]].phase; read[n].has(parts[m]))
                    phase = max_of(phase, of[parts[m]].phase + (shared[n].has(parts[m]) ? 1 : 0));
        // What stays in registers is made as late as it can be.
        for (int m = 1; m < parts.count; ++m) {
            if (of[parts[m]].is_shared()) continue;
            of[parts[m]].phase = of[targets].phase;
            for (int n = 0; n < m; ++n)
                if (read[n].has(parts[m])) of[parts[m]].phase = min_of(of[parts[m]].phase, of[parts[n]].phase);
        }
    }

    constexpr int phases() const { return of[targets].phase + 1; }

    /// Whether a part is also needed round the tile. Threads take turns at those points.
    constexpr bool has_rim(plane_source<rank> const& part) const {
        return part.area.spread(0) + part.area.spread(axes_.layer_axis) > 0;
    }

    /// The step at which a source's first row is due. The targets' is at 0.
    constexpr int first_step(int source) const { return of[source].area.lo[axes_.row_axis] - of[source].lead(); }

private:
    constexpr void note_reads(Graph const& graph, kernel_io<Graph> const& part, plane_source<rank> const& own,
                              node_set<Graph::size>& read, node_set<Graph::size>& shared) {
        required_points<Graph> needs(graph, {1, 1, axes_.row_axis});
        for (int n = 0; n < part.targets.count; ++n) needs.add_target(part.targets[n]);
        for (int n = 0; n < part.computed.count; ++n)
            if (int const stage = part.computed[n]; graph.is_stage(stage))
                needs.is_read_indirectly(stage) ? needs.recompute(stage) : needs.compute(stage, needs.points(stage));
        for (int n = 0; n < part.loaded.count; ++n) {
            int const source = graph.nodes[part.loaded[n]].stage;
            plane_source<rank>& other = of[source];
            extent<rank> const box = needs.bounds(source);
            read.insert(source);
            other.area.extend(own.area + box);
            // Every thread makes its own column.
            other.area.extend(extent<rank>::of({}).with(axes_.row_axis, other.area));
            other.rows.extend({{{box.lo[axes_.row_axis] + own.lead()}}, {{box.hi[axes_.row_axis] + own.lead()}}});
            other.is_listed &= needs.can_list(source, point_set<rank>::capacity) && axes_.span(box);
            if (!other.is_listed) continue;
            needs.points(source).for_each([&](offset<rank> const& at) {
                if (!has_rim(own) && at[0] == 0 && at[axes_.layer_axis] == 0) return;
                other.first_shared = min_of(other.first_shared, at[axes_.row_axis] + own.lead());
                shared.insert(source);
            });
        }
    }

    tile_axes axes_;
};

}  // namespace isotach::detail
