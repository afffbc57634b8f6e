// The axes along which a program's register tiles have their rows and layers.
#pragma once

#include <isotach/transform/reach.hpp>

namespace isotach::detail {

struct tile_axes {
    int row_axis = 1;     // Along which stages read farthest apart: rows along it share the most.
    int layer_axis = -1;  // Another, if they read at least half as far along that.

    template <class Graph>
    constexpr tile_axes(Graph const& graph, reaches<Graph> const& reach) {
        index spread[Graph::rank]{};
        for (int stage = 0; stage < Graph::size; ++stage) {
            if (!graph.is_stage(stage) || !reach.is_computed(stage)) continue;
            for (int n = 0; n < graph.body(stage).arity; ++n)
                for (int axis = 1; axis < Graph::rank; ++axis)
                    spread[axis] += graph.body(stage).inputs[n].reach.spread(axis);
        }
        // Rows along a mesh share nothing, while others share their neighbours. Its last axis is that of slots.
        int const axes = Graph::rank - (graph.mesh_axis >= 0 ? 1 : 0);
        for (int axis = 2; axis < axes; ++axis)
            if (row_axis == graph.mesh_axis || (spread[axis] > spread[row_axis] && axis != graph.mesh_axis))
                row_axis = axis;
        for (int axis = 1; axis < axes && graph.mesh_axis < 0; ++axis)
            if (axis != row_axis && spread[axis] > (layer_axis < 0 ? (spread[row_axis] - 1) / 2 : spread[layer_axis]))
                layer_axis = axis;
    }

    /// Whether offsets lie along these three alone.
    template <int Rank>
    constexpr bool span(extent<Rank> const& offsets) const {
        return offsets.with(0, 0, 1).with(row_axis, 0, 1).with(layer_axis, 0, 1) == extent<Rank>::of({});
    }
};

}  // namespace isotach::detail
