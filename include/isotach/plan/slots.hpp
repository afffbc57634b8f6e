// Lifetimes: which slot of scratch memory holds each stored node.
#pragma once

#include <isotach/plan/partition.hpp>

namespace isotach::detail {

template <class Graph>
struct slots {
    static constexpr int none = -1;

    int count = 0;
    int of[Graph::size]{};

    /// Every result of a stage that runs has a slot of its own.
    constexpr slots(Graph const&, reaches<Graph> const& reach) {
        for (int node = 0; node < Graph::size; ++node) of[node] = reach.computed[node].any ? count++ : none;
    }

    /// What kernels store has a slot, which is free again after the last kernel that reads it.
    constexpr slots(Graph const& graph, reaches<Graph> const& reach, partition<Graph> const& cuts) {
        for (int& slot : of) slot = none;
        bool taken[Graph::size]{};
        for (int kernel = cuts.kernel_count - 1; kernel >= 0; --kernel) {
            kernel_contents const contents(graph, reach, cuts, kernel);
            auto const hold = [&](int node) {
                if (of[node] != none || !cuts.is_stored(graph.nodes[node].stage)) return;
                int slot = 0;
                while (taken[slot]) ++slot;
                taken[slot] = true;
                of[node] = slot;
                count = greater(count, slot + 1);
            };
            for (int n = 0; n < contents.loaded.count; ++n) hold(contents.loaded[n]);
            if (kernel == cuts.kernel_count - 1) continue;
            for (int n = 0; n < contents.targets.count; ++n) taken[of[contents.targets[n]]] = false;
        }
    }
};

}  // namespace isotach::detail
