// What one kernel of a fusion plan writes, computes and loads.
#pragma once

#include <isotach/language/nodes.hpp>
#include <isotach/plan/fusion_plan.hpp>

namespace isotach::detail {

template <class Graph>
struct kernel_io {
    node_list<Graph::size + Graph::result_count> targets;  // What it writes.
    node_list<Graph::size> computed;                       // Every result of the stages that it runs, the last first.
    node_list<Graph::size> loaded;                         // The other nodes that it reads.
    node_list<Graph::size> scans;                          // The stages that carry a state from level to level.
    scan_order scanning;                                   // Theirs.
    bool is_last = false;
    bool slides = false;
    node_set<Graph::size> windows;  // The stages that have one.
    // The sources that it reads at neighbours or at another scale, which it loads or computes afresh, and those that
    // it reads at its own points.
    node_set<Graph::size> read_indirectly, direct;
    bool is_indirect = false, is_scaled = false;

    constexpr kernel_io(Graph const& graph, reaches<Graph> const& reach, fusion_plan<Graph> const& fusion, int kernel)
        : is_last(kernel == fusion.kernel_count - 1) {
        if (is_last) {
            for (int const result : graph.results) targets.add(result);
            scanning = graph.ending;
        }
        auto const wanted = is_last ? node_set<Graph::size>{} : read_after(graph, fusion, kernel);
        for (int node = 0; node < Graph::size; ++node)
            if (fusion.kernel_of[graph.nodes[node].stage] == kernel && reach.is_read(node) && wanted.has(node))
                targets.add(node);
        follow(graph, [&](int stage) { return !fusion.is_stored(stage) || fusion.kernel_of[stage] == kernel; });
        for (int n = 0; n < computed.count; ++n)
            if (fusion.is_windowed(computed[n], kernel)) windows.insert(computed[n]), slides = true;
    }

    /// The part of `whole` that fills the window of `stage`, or with -1 the one that writes its targets. A part loads
    /// the other windows.
    constexpr kernel_io(Graph const& graph, kernel_io const& whole, int stage) {
        if (stage < 0) targets = whole.targets;
        for (int n = 0; stage >= 0 && n < graph.body(stage).results; ++n) targets.add(stage + n);
        follow(graph, [&](int other) {
            return other == stage || (whole.computed.find(other) >= 0 && !whole.windows.has(other));
        });
    }

    /// Of a member of its composite, which has the targets and then what it loads.
    constexpr int node_of(int member) const {
        return member < targets.count ? targets[member] : loaded[member - targets.count];
    }

private:
    /// The nodes that later kernels need.
    static constexpr node_set<Graph::size> read_after(Graph const& graph, fusion_plan<Graph> const& fusion,
                                                      int kernel) {
        node_set<Graph::size> nodes, stages;
        auto const need = [&](int node) {
            nodes.insert(graph.underlying(node));
            stages.insert(graph.nodes[graph.underlying(node)].stage);
        };
        for (int const result : graph.results) need(result);
        for (int stage = Graph::size - 1; stage >= 0; --stage)
            if (graph.is_stage(stage) && stages.has(stage) &&
                (!fusion.is_stored(stage) || fusion.kernel_of[stage] > kernel))
                for (int n = 0; n < graph.body(stage).arity; ++n)
                    if (graph.body(stage).inputs[n].is_read()) need(graph.input(stage, n));
        return nodes;
    }

    constexpr void note_indirect_reads(Graph const& graph, int stage) {
        for (int n = 0; n < graph.body(stage).arity; ++n) {
            auto const& read = graph.body(stage).inputs[n];
            int const source = graph.nodes[graph.input(stage, n)].stage;
            if (read.indirect_reads > 0 || (read.is_read() && read_indirectly.has(stage)))
                read_indirectly.insert(source), (graph.mesh_axis >= 0 ? is_indirect : is_scaled) = true;
            if (read.count > 0 && direct.has(stage)) direct.insert(source);
        }
    }

    /// Goes back from the targets, through the stages that it `computes`.
    template <class Test>
    constexpr void follow(Graph const& graph, Test const& computes) {
        bool needed[Graph::size]{};
        for (int n = 0; n < targets.count; ++n) {
            needed[targets[n]] = true;
            direct.insert(graph.nodes[targets[n]].stage);
        }
        for (int node = Graph::size - 1; node >= 0; --node) {
            if (!needed[node]) continue;
            int const stage = graph.nodes[node].stage;
            if (!graph.is_stage(stage) || !computes(stage)) {
                loaded.add(node);
                continue;
            }
            auto const& body = graph.body(stage);
            for (int n = body.results - 1; n >= 0; --n) computed.add(stage + n);
            for (int n = 0; n < body.arity; ++n) needed[graph.input(stage, n)] |= body.inputs[n].is_read();
            if (graph.mesh_axis >= 0 || body.scaled_axes != 0 || is_scaled) note_indirect_reads(graph, stage);
            if (body.pieces.direction != 0) {
                scans.add(stage);
                scanning = graph.scan_order_of(stage);
            }
            node = stage;
        }
    }
};

}  // namespace isotach::detail
