// Which kernels share a launch. Kernels round scans along one axis form a group if no column needs another's values.
// One thread can then take a column through them all, and a stencil after the scans follows their order. In a program
// whose scans run in blocks (column_blocks.hpp), the group also has the stencils before them, and stencils have no
// order.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/kernel_io.hpp>

namespace isotach::detail {

template <class Graph>
struct groups {
    int count = 0;
    int first[Graph::size + 2]{};            // Each group's first kernel, and then the number of kernels.
    int of[Graph::size + 1]{};               // For each kernel: its group,
    scan_order scanning[Graph::size + 1]{};  // its scan order, if groups are joined,
    bool is_in_block[Graph::size + 1]{};     // and whether a block of threads shares its group's columns.
    bool is_private[Graph::size]{};          // Whether a node is stored, and read only within its group,
    int slot[Graph::size]{};                 // and then its place in the group's memory. In a block, places are reused.
    int block_axis;

    constexpr groups(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion,
                     cost_model const& model, plan_request<Graph> const& request)
        : block_axis(block_scan_axis(graph, reach, model)) {
        if (model.private_stride > 0 && graph.is_position_dependent()) {
            join(graph, reach, fusion, model, request);
        } else {
            for (; count < fusion.kernel_count; ++count) of[count] = first[count] = count;
        }
        first[count] = fusion.kernel_count;
    }

    /// What a kernel contains, with the scan order that its group gives it.
    constexpr kernel_io<Graph> io_of(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion,
                                     int kernel) const {
        kernel_io io(graph, reach, fusion, kernel);
        if (io.scanning == scan_order{}) io.scanning = scanning[kernel];
        return io;
    }

    /// Along which the columns of a kernel's group lie.
    constexpr int axis_of(int kernel) const { return is_in_block[kernel] ? block_axis : scanning[kernel].axis; }

private:
    /// What decides whether a kernel can share a launch with those before it.
    struct outline {
        node_set<Graph::size> loaded;
        node_set<Graph::size> shifted;  // What its stages read at other points than their own.
        int last_read = -1;             // The last kernel whose values it reads,
        int last_across = -1;           // and the last whose values it reads outside its column.
        bool stays_in_column = true;
        bool can_join = true;
    };

    static constexpr int kernel_storing(Graph const& graph, fusion_plan<Graph> const& fusion, int node) {
        int const stage = graph.nodes[graph.underlying(node)].stage;
        return fusion.is_stored(stage) ? fusion.kernel_of[stage] : -1;
    }

    static constexpr outline outline_of(Graph const& graph, fusion_plan<Graph> const& fusion,
                                        kernel_io<Graph> const& io, int axis) {
        outline made;
        auto const offsets = possible_offsets(graph, io);
        for (int n = 0; n < io.loaded.count; ++n) {
            int const node = io.loaded[n];
            int const from = kernel_storing(graph, fusion, node);
            bool const in_column =
                axis >= 0 && pinned(offsets.of_source[graph.nodes[node].stage], axis) == extent<Graph::rank>::of({});
            made.loaded.insert(graph.underlying(node));
            made.stays_in_column &= in_column;
            made.last_read = max_of(made.last_read, from);
            if (!in_column || graph.underlying(node) != node) made.last_across = max_of(made.last_across, from);
        }
        for (int n = 0; n < io.computed.count; ++n) {
            int const stage = io.computed[n];
            for (int input = 0; graph.is_stage(stage) && input < graph.body(stage).arity; ++input)
                if (!extent<Graph::rank>::of({}).covers(graph.body(stage).inputs[input].reach))
                    made.shifted.insert(graph.input(stage, input));
        }
        return made;
    }

    constexpr void join(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion,
                        cost_model const& model, plan_request<Graph> const& request) {
        outline all[Graph::size + 1];
        for (int kernel = 0; kernel < fusion.kernel_count; ++kernel) {
            kernel_io const io(graph, reach, fusion, kernel);
            int const axis = block_axis >= 0 ? block_axis : kernel > 0 ? scanning[kernel - 1].axis : -1;
            outline& own = all[kernel] = outline_of(graph, fusion, io, axis);
            bool const is_stencil = io.scanning == scan_order{};
            own.can_join = !io.slides && !(model.reduces && io.is_last) &&
                           (block_axis < 0 || graph.nodes[io.targets[0]].held_axes == 0);
            int const start = count > 0 ? first[count - 1] : 0;
            bool const joins = kernel > 0 && axis >= 0 && own.can_join && all[kernel - 1].can_join &&
                               own.last_across < start &&
                               (block_axis >= 0 ? own.last_read >= start || shares_location(graph, fusion, io, start)
                                : is_stencil    ? own.last_read >= start && own.stays_in_column
                                                : io.scanning.axis == axis);
            if (!joins) first[count++] = kernel;
            of[kernel] = count - 1;
            scanning[kernel] = joins && is_stencil && block_axis < 0 ? scanning[kernel - 1] : io.scanning;
        }
        if (block_axis >= 0) keep_blocks(fusion.kernel_count);
        find_private(graph, fusion, request, all);
    }

    /// Whether a kernel writes on the same dimension of a mesh as the kernel `other`.
    static constexpr bool shares_location(Graph const& graph, fusion_plan<Graph> const& fusion,
                                          kernel_io<Graph> const& io, int other) {
        for (int node = 0; node < Graph::size; ++node)
            if (fusion.kernel_of[node] == other)
                return graph.nodes[node].location == graph.nodes[io.targets[0]].location;
        return false;
    }

    /// A group with scans and stencils is a block. One without scans falls apart again.
    constexpr void keep_blocks(int kernel_count) {
        first[count] = kernel_count;
        groups const joined = *this;
        count = 0;
        for (int group = 0; group < joined.count; ++group) {
            int const start = joined.first[group], end = joined.first[group + 1];
            int scans = 0;
            for (int kernel = start; kernel < end; ++kernel) scans += scanning[kernel].direction != 0 ? 1 : 0;
            for (int kernel = start; kernel < end; ++kernel) {
                if (kernel == start || scans == 0) first[count++] = kernel;
                of[kernel] = count - 1;
                is_in_block[kernel] = scans > 0 && scans < end - start;
            }
        }
    }

    /// In a block, a scan writes over what it is the last to read. Shared memory and the L1 cache divide one space, and
    /// a smaller cache keeps fewer loads in flight.
    constexpr void find_private(Graph const& graph, fusion_plan<Graph> const& fusion,
                                plan_request<Graph> const& request, outline const* all) {
        int busy_until[Graph::size]{};  // For each slot, the kernel after the last that reads it,
        int holder[Graph::size]{};      // and its node.
        auto const is_free = [&](int place, int node, int kernel) {
            return busy_until[place] <= kernel ||
                   (is_in_block[kernel] && scanning[kernel].direction != 0 && busy_until[place] == kernel + 1 &&
                    request.bytes[node] > 0 && request.bytes[holder[place]] == request.bytes[node] &&
                    !all[kernel].shifted.has(holder[place]));
        };
        for (int kernel = 0; kernel < fusion.kernel_count; ++kernel)
            for (int node = 0; node < Graph::size; ++node) {
                if (fusion.kernel_of[graph.nodes[node].stage] != kernel) continue;
                int last = -1;
                for (int reader = kernel + 1; reader < fusion.kernel_count; ++reader)
                    if (all[reader].loaded.has(node)) last = reader;
                is_private[node] = last >= 0 && of[last] == of[kernel];
                if (!is_private[node]) continue;
                while (!is_free(slot[node], node, kernel)) ++slot[node];
                holder[slot[node]] = node;
                while (!is_in_block[kernel] && last + 1 < fusion.kernel_count && of[last + 1] == of[kernel]) ++last;
                busy_until[slot[node]] = last + 1;
            }
    }
};

}  // namespace isotach::detail
