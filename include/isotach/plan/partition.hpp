// Cutting a program into kernels. Going back from the results, a stage is inlined into its readers while the
// arithmetic that this repeats costs less than a trip through memory; otherwise it is stored by an earlier kernel.
// Only the last kernel writes outputs, so every read sees the values from before the run. A scan joins the kernel that
// reads it if that reads only the point itself and follows no other course.
#pragma once

#include <isotach/plan/demand.hpp>
#include <isotach/plan/reach.hpp>

namespace isotach::detail {

/// What a backend tells the planner. Costs count additions, as traces do.
struct cost_model {
    int columns, rows;       // A typical block.
    int store_cost;          // Of writing a point of a temporary and reading it back.
    int kernel_limit;        // The most arithmetic in one block, which bounds code size and registers.
    int private_stride = 0;  // Above 0, scans share a launch, and a column's values between them lie this far apart.
    bool scans_last = true;  // Whether the last kernel may hold a scan.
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
        course followed;
        bool has_level_read[Graph::size]{};
        for (int stage = last; stage >= 0; --stage) {
            if (graph.nodes[stage].kind == node_kind::level && needs.bounds(stage).any)
                has_level_read[graph.nodes[graph.underlying(stage)].stage] = true;
            if (!graph.is_stage(stage)) continue;
            int const cost = greater(graph.body(stage).cost, 1);
            course const own = graph.course_of(stage);
            bool const on_course =
                own == course{} || own == followed || (followed == course{} && (kernel_count > 0 || model.scans_last));
            bool const off_block = own != course{} && needs.bounds(stage) != shape.points<Graph::rank>();
            if (has_level_read[stage] || (needs.bounds(stage).any && (off_block || !on_course))) {
                kernel_of[stage] = waiting;
            } else if (kernel_of[stage] == waiting) {
                // Stages that are stored on the same points share a kernel, unless one has to run between them.
                bool const joins = next < 0 && on_course && !needs.bounds(stage).any &&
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
                    if (own != course{}) followed = own;
                } else {
                    kernel_of[stage] = waiting;
                }
            }
            if (kernel_of[stage] == waiting && next < 0) next = stage;
        }
        return next;
    }
};

}  // namespace isotach::detail
