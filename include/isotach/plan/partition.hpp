// Cutting a program into kernels. Going back from the results, a stage is inlined into its readers while the
// arithmetic that this repeats costs less than a trip through memory; otherwise it is stored by an earlier kernel.
// Only the last kernel writes outputs, so every read sees the values from before the run.
#pragma once

#include <isotach/plan/demand.hpp>
#include <isotach/plan/reach.hpp>

namespace isotach::detail {

/// What a backend tells the planner. Costs count additions, as traces do.
struct cost_model {
    int columns, rows;  // A typical block.
    int store_cost;     // Of writing a point of a temporary and reading it back.
    int kernel_limit;   // The most arithmetic in one block, which bounds code size and registers.
};

/// The axis, other than the first, along which stages read farthest apart: rows along it share the most.
template <class Graph>
constexpr int choose_row_axis(Graph const& graph, reaches<Graph> const& reach) {
    index spread[Graph::rank]{};
    for (int stage = 0; stage < Graph::size; ++stage) {
        if (!graph.is_stage(stage) || !reach.computed[stage].any) continue;
        for (int n = 0; n < graph.body(stage).arity; ++n)
            for (int axis = 1; axis < Graph::rank; ++axis)
                spread[axis] += graph.body(stage).inputs[n].reach.size(axis) - 1;
    }
    int best = 1;
    for (int axis = 2; axis < Graph::rank; ++axis)
        if (spread[axis] > spread[best]) best = axis;
    return best;
}

template <class Graph>
struct partition {
    static constexpr int inlined = -1;

    int row_axis;
    int kernel_count = 0;
    int kernel_of[Graph::size]{};  // For each stage, the kernel that stores it, in order of execution.

    constexpr partition(Graph const& graph, reaches<Graph> const& reach, cost_model model)
        : row_axis(choose_row_axis(graph, reach)) {
        for (int& kernel : kernel_of) kernel = inlined;
        for (int last = Graph::size - 1; last >= 0; ++kernel_count) last = add_kernel(graph, reach, model, last);
        for (int& kernel : kernel_of)
            if (kernel != inlined) kernel = kernel_count - 1 - kernel;
    }

    constexpr bool is_stored(int stage) const { return kernel_of[stage] != inlined; }

private:
    static constexpr int waiting = -2;  // To be stored by a kernel that is not planned yet.

    /// A larger box would not stay in registers, nor fit a `point_set` once the block is wider.
    static constexpr int largest_box = point_set<Graph::rank>::capacity / 4;

    /// Plans the kernel that ends with the node `last`. Returns the last stage that still waits, or -1.
    constexpr int add_kernel(Graph const& graph, reaches<Graph> const& reach, cost_model model, int last) {
        block_shape const shape{model.columns, model.rows, row_axis};
        demand needs(graph, shape);
        if (kernel_count == 0)
            for (int const result : graph.results) needs.add_target(result);

        int repeated[Graph::size]{};  // The arithmetic that a block repeats on the worst path to each stage.
        int total = 0;
        int next = -1;
        for (int stage = last; stage >= 0; --stage) {
            if (!graph.is_stage(stage)) continue;
            int const cost = greater(graph.body(stage).cost, 1);
            if (kernel_of[stage] == waiting) {
                // Stages that are stored on the same points share a kernel, unless one has to run between them.
                bool const joins = next < 0 && !needs.bounds(stage).any &&
                                   reach.computed[stage] == reach.computed[last] &&
                                   total + cost * shape.volume() <= model.kernel_limit / 2;
                if (stage == last || joins) {
                    kernel_of[stage] = kernel_count;
                    needs.add_target(stage);
                }
            }
            if (kernel_of[stage] != waiting && needs.bounds(stage).any) {
                bool const listed = needs.can_list(stage, largest_box);
                auto const points = listed ? needs.points(stage) : point_set<Graph::rank>{};
                needs.for_each_reader(stage, [&](int reader, auto const&, auto const&) {
                    repeated[stage] = greater(repeated[stage], repeated[reader]);
                });
                int const extra = points.count - shape.volume();
                repeated[stage] += cost * extra;
                bool const pays = repeated[stage] <= model.store_cost * shape.volume() * graph.body(stage).results &&
                                  total + cost * points.count <= model.kernel_limit;
                if (listed && (pays || (extra == 0 && needs.is_target(stage)))) {
                    needs.compute(stage, points);
                    total += cost * points.count;
                } else {
                    kernel_of[stage] = waiting;
                }
            }
            if (kernel_of[stage] == waiting && next < 0) next = stage;
        }
        return next;
    }
};

/// A list of a graph's nodes.
template <int Capacity>
struct node_list {
    int count = 0;
    int nodes[Capacity]{};

    constexpr void add(int node) { nodes[count++] = node; }
    constexpr int operator[](int n) const { return nodes[n]; }

    /// The place of `node`, or -1.
    constexpr int find(int node) const {
        for (int n = 0; n < count; ++n)
            if (nodes[n] == node) return n;
        return -1;
    }
};

/// One kernel of a partition.
template <class Graph>
struct kernel_contents {
    extent<Graph::rank> where;                             // Around the run's domain.
    node_list<Graph::size + Graph::result_count> targets;  // What it writes.
    node_list<Graph::size> computed;                       // Every result of the stages that it runs, the last first.
    node_list<Graph::size> loaded;                         // The other nodes that it reads.

    constexpr kernel_contents(Graph const& graph, reaches<Graph> const& reach, partition<Graph> const& cuts,
                              int kernel) {
        if (kernel == cuts.kernel_count - 1) {
            where = extent<Graph::rank>::of({});
            for (int const result : graph.results) targets.add(result);
        }
        for (int node = 0; node < Graph::size; ++node) {
            if (cuts.kernel_of[graph.nodes[node].stage] != kernel || !reach.read[node].any) continue;
            where = reach.computed[node];
            targets.add(node);
        }

        bool needed[Graph::size]{};
        for (int n = 0; n < targets.count; ++n) needed[targets[n]] = true;
        for (int node = Graph::size - 1; node >= 0; --node) {
            if (!needed[node]) continue;
            int const stage = graph.nodes[node].stage;
            if (!graph.is_stage(stage) || (cuts.is_stored(stage) && cuts.kernel_of[stage] != kernel)) {
                loaded.add(node);
                continue;
            }
            auto const& body = graph.body(stage);
            for (int n = body.results - 1; n >= 0; --n) computed.add(stage + n);
            for (int n = 0; n < body.arity; ++n) needed[graph.input(stage, n)] |= body.inputs[n].reach.any;
            node = stage;
        }
    }
};

}  // namespace isotach::detail
