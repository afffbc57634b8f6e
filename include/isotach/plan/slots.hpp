// Lifetimes: which kernels share a launch, and which slot of scratch memory holds each stored node.
#pragma once

#include <isotach/plan/contents.hpp>
#include <isotach/plan/slack.hpp>

namespace isotach::detail {

/// Consecutive scans along one axis form a group if no column needs another's values, so one thread can run them all.
/// So does a stencil after them that reads nothing outside its column: it then takes their course.
template <class Graph>
struct groups {
    int count = 0;
    int first[Graph::size + 2]{};    // Each group's first kernel, and then the number of kernels.
    int of[Graph::size + 1]{};       // For each kernel,
    course way[Graph::size + 1]{};   // and its course, if groups are joined.
    bool is_private[Graph::size]{};  // Whether a node is stored, and read only within its group.

    constexpr groups(Graph const& graph, reaches<Graph> const& reach, partition<Graph> const& cuts,
                     cost_model const& model) {
        bool const join = model.private_stride > 0 && graph.is_anchored();
        bool escapes[Graph::size]{};
        for (int kernel = 0; kernel < cuts.kernel_count; ++kernel) {
            if (!join) {
                of[first[count] = kernel] = count;
                ++count;
                continue;
            }
            kernel_contents const contents(graph, reach, cuts, kernel);
            read_offsets const offsets(graph, contents);
            auto const group_of = [&](int node) {
                int const stage = graph.nodes[graph.underlying(node)].stage;
                return cuts.is_stored(stage) ? of[cuts.kernel_of[stage]] : -1;
            };
            course const before = kernel > 0 ? way[kernel - 1] : course{};
            bool const is_stencil = contents.way == course{};
            bool joins = before.axis >= 0 && (is_stencil ? !contents.slides && !(model.reduces && contents.is_last)
                                                         : contents.way.axis == before.axis);
            bool reads_group = false;
            for (int n = 0; n < contents.loaded.count && joins; ++n) {
                int const node = contents.loaded[n];
                bool const in_column =
                    pinned(offsets.possible[graph.nodes[node].stage], before.axis) == extent<Graph::rank>::of({});
                bool const is_of_group = group_of(node) == count - 1;
                joins = is_of_group ? in_column && graph.underlying(node) == node : in_column || !is_stencil;
                reads_group |= is_of_group;
            }
            joins &= reads_group || !is_stencil;
            if (!joins) first[count++] = kernel;
            of[kernel] = count - 1;
            way[kernel] = joins && is_stencil ? before : contents.way;
            for (int n = 0; n < contents.loaded.count; ++n) {
                int const node = graph.underlying(contents.loaded[n]);
                escapes[node] |= group_of(node) != of[kernel];
                is_private[node] = !escapes[node];
            }
        }
        first[count] = cuts.kernel_count;
    }

    /// What a kernel contains, with the course that its group gives it.
    constexpr kernel_contents<Graph> contents_of(Graph const& graph, reaches<Graph> const& reach,
                                                 partition<Graph> const& cuts, int kernel) const {
        kernel_contents contents(graph, reach, cuts, kernel);
        if (contents.way == course{}) contents.way = way[kernel];
        return contents;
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
