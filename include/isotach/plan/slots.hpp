// Lifetimes: which kernels share a launch, and which slot of scratch memory holds each stored node.
#pragma once

#include <isotach/plan/contents.hpp>
#include <isotach/plan/slack.hpp>

namespace isotach::detail {

/// Consecutive scans along one axis form a group if no column needs another's values, so one thread can run them all.
template <class Graph>
struct groups {
    int count = 0;
    int first[Graph::size + 2]{};    // Each group's first kernel, and then the number of kernels.
    int of[Graph::size + 1]{};       // For each kernel.
    bool is_private[Graph::size]{};  // Whether a node is stored, and read only within its group.

    constexpr groups(Graph const& graph, reaches<Graph> const& reach, partition<Graph> const& cuts, bool join) {
        bool escapes[Graph::size]{};
        int axis = -1;
        for (int kernel = 0; kernel < cuts.kernel_count; ++kernel) {
            if (!join) {
                of[first[count] = kernel] = count;
                ++count;
                continue;
            }
            kernel_contents const contents(graph, reach, cuts, kernel);
            auto const group_of = [&](int node) {
                int const stage = graph.nodes[graph.underlying(node)].stage;
                return cuts.is_stored(stage) ? of[cuts.kernel_of[stage]] : -1;
            };
            bool joins = axis >= 0 && contents.way.axis == axis;
            for (int n = 0; n < contents.loaded.count && joins; ++n)
                joins =
                    group_of(contents.loaded[n]) != count - 1 || stays_in_column(graph, contents, contents.loaded[n]);
            if (!joins) first[count++] = kernel;
            of[kernel] = count - 1;
            axis = contents.way.axis;
            for (int n = 0; n < contents.loaded.count; ++n) {
                int const node = graph.underlying(contents.loaded[n]);
                escapes[node] |= group_of(node) != of[kernel];
                is_private[node] = !escapes[node];
            }
        }
        first[count] = cuts.kernel_count;
    }

private:
    static constexpr bool stays_in_column(Graph const& graph, kernel_contents<Graph> const& reader, int node) {
        auto const offsets = read_offsets(graph, reader).possible[graph.nodes[node].stage];
        return graph.underlying(node) == node && pinned(offsets, reader.way.axis) == extent<Graph::rank>::of({});
    }
};

template <class Graph>
struct slots {
    static constexpr int none = -1;

    int count = 0;
    int of[Graph::size]{};

    /// Every result of a stage that runs has a slot of its own.
    constexpr slots(Graph const&, reaches<Graph> const& reach) {
        for (int node = 0; node < Graph::size; ++node) of[node] = reach.computed[node].any ? count++ : none;
    }

    /// What kernels store has a slot, unless it is private. It is free again after the last group that reads it.
    constexpr slots(Graph const& graph, reaches<Graph> const& reach, partition<Graph> const& cuts,
                    groups<Graph> const& launches) {
        for (int& slot : of) slot = none;
        bool taken[Graph::size]{};
        for (int kernel = cuts.kernel_count - 1; kernel >= 0; --kernel) {
            kernel_contents const contents(graph, reach, cuts, kernel);
            for (int n = 0; n < contents.loaded.count; ++n) {
                int const node = graph.underlying(contents.loaded[n]);
                if (of[node] != none || !cuts.is_stored(graph.nodes[node].stage) || launches.is_private[node]) continue;
                int slot = 0;
                while (taken[slot]) ++slot;
                taken[slot] = true;
                of[node] = slot;
                count = greater(count, slot + 1);
            }
            if (launches.first[launches.of[kernel]] != kernel) continue;
            for (int node = 0; node < Graph::size; ++node)
                if (of[node] != none && launches.of[cuts.kernel_of[graph.nodes[node].stage]] == launches.of[kernel])
                    taken[of[node]] = false;
        }
    }
};

}  // namespace isotach::detail
