// Lifetimes: which kernels share a launch, and which buffer of scratch memory holds each stored node.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/kernel_io.hpp>

namespace isotach::detail {

/// Consecutive scans along one axis form a group if no column needs another's values, so one thread can run them all.
/// So does a stencil after them that reads nothing outside its column: it then takes their scan order.
template <class Graph>
struct groups {
    int count = 0;
    int first[Graph::size + 2]{};            // Each group's first kernel, and then the number of kernels.
    int of[Graph::size + 1]{};               // For each kernel,
    scan_order scanning[Graph::size + 1]{};  // and its scan order, if groups are joined.
    bool is_private[Graph::size]{};          // Whether a node is stored, and read only within its group.

    constexpr groups(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion,
                     cost_model const& model) {
        bool const join = model.private_stride > 0 && graph.is_position_dependent();
        bool escapes[Graph::size]{};
        for (int kernel = 0; kernel < fusion.kernel_count; ++kernel) {
            if (!join) {
                of[first[count] = kernel] = count;
                ++count;
                continue;
            }
            kernel_io const io(graph, reach, fusion, kernel);
            auto const offsets = possible_offsets(graph, io);
            auto const group_of = [&](int node) {
                int const stage = graph.nodes[graph.underlying(node)].stage;
                return fusion.is_stored(stage) ? of[fusion.kernel_of[stage]] : -1;
            };
            scan_order const before = kernel > 0 ? scanning[kernel - 1] : scan_order{};
            bool const is_stencil = io.scanning == scan_order{};
            bool joins = before.axis >= 0 &&
                         (is_stencil ? !io.slides && !(model.reduces && io.is_last) : io.scanning.axis == before.axis);
            bool reads_group = false;
            for (int n = 0; n < io.loaded.count && joins; ++n) {
                int const node = io.loaded[n];
                bool const in_column =
                    pinned(offsets.of_source[graph.nodes[node].stage], before.axis) == extent<Graph::rank>::of({});
                bool const is_of_group = group_of(node) == count - 1;
                joins = is_of_group ? in_column && graph.underlying(node) == node : in_column || !is_stencil;
                reads_group |= is_of_group;
            }
            joins &= reads_group || !is_stencil;
            if (!joins) first[count++] = kernel;
            of[kernel] = count - 1;
            scanning[kernel] = joins && is_stencil ? before : io.scanning;
            for (int n = 0; n < io.loaded.count; ++n) {
                int const node = graph.underlying(io.loaded[n]);
                escapes[node] |= group_of(node) != of[kernel];
                is_private[node] = !escapes[node];
            }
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
};

template <class Graph>
struct buffer_assignment {
    static constexpr int none = -1;

    int count = 0;
    int of[Graph::size]{};

    /// Every result of a stage that runs has a buffer of its own.
    constexpr buffer_assignment(Graph const&, reaches<Graph> const& reach) {
        for (int node = 0; node < Graph::size; ++node) of[node] = reach.is_computed(node) ? count++ : none;
    }

    /// What kernels store has a buffer, unless it is private. It is free again after the last group that reads it.
    constexpr buffer_assignment(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion,
                                groups<Graph> const& launches) {
        for (int& number : of) number = none;
        bool taken[Graph::size]{};
        for (int kernel = fusion.kernel_count - 1; kernel >= 0; --kernel) {
            kernel_io const io(graph, reach, fusion, kernel);
            for (int n = 0; n < io.loaded.count; ++n) {
                int const node = graph.underlying(io.loaded[n]);
                if (of[node] != none || !fusion.is_stored(graph.nodes[node].stage) || launches.is_private[node])
                    continue;
                int number = 0;
                while (taken[number]) ++number;
                taken[number] = true;
                of[node] = number;
                count = max_of(count, number + 1);
            }
            if (launches.first[launches.of[kernel]] != kernel) continue;
            for (int node = 0; node < Graph::size; ++node)
                if (of[node] != none && launches.of[fusion.kernel_of[graph.nodes[node].stage]] == launches.of[kernel])
                    taken[of[node]] = false;
        }
    }
};

}  // namespace isotach::detail
