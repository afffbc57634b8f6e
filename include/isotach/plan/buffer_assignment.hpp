// Lifetimes: which buffer of scratch memory holds each stored node.
#pragma once

#include <isotach/plan/groups.hpp>

namespace isotach::detail {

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
