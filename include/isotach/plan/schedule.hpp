// The steps that compute one block of a kernel: each stage once at each point that is needed, row by row, so that few
// values are live at a time. Where blocks run side by side in lanes, a costly stage's points in a neighbour's columns
// are taken from that lane and not computed again.
#pragma once

#include <isotach/plan/demand.hpp>
#include <isotach/plan/partition.hpp>

namespace isotach::detail {

template <int Rank>
struct step {
    int stage = 0;
    offset<Rank> at;
    int lane = 0;  // Nonzero takes the value from the lane that far away.
};

template <class Graph>
struct schedule {
    static constexpr int rank = Graph::rank;
    static constexpr int most_halo_lanes = 4;

    block_shape shape;
    bool fits = true;                     // Nothing else is valid without it.
    extent<rank> bounds[Graph::size];     // For each source, the box around the points that a block holds or loads.
    extent<1> lanes = extent<1>::of({});  // The lanes that a block depends on.
    int step_count = 0;
    int cost = 0;

    /// Stages that cost at least `share_cost` are shared between lanes; 0 shares none.
    constexpr schedule(Graph const& graph, kernel_contents<Graph> const& kernel, block_shape block, int share_cost)
        : shape(block) {
        demand needs(graph, shape);
        for (int n = 0; n < kernel.targets.count; ++n) needs.add_target(kernel.targets[n]);
        extent<1> lanes_of[Graph::size];
        for (int n = 0; n < kernel.computed.count; ++n) {
            int const stage = kernel.computed[n];
            if (!graph.is_stage(stage)) continue;
            fits = needs.can_list(stage, point_set<rank>::capacity);
            if (!fits) return;
            needed_[stage] = computed_[stage] = needs.points(stage);

            lanes_of[stage] = extent<1>::of({});
            needs.for_each_reader(
                stage, [&](int reader, auto const&, auto const&) { lanes_of[stage].include(lanes_of[reader]); });
            if (share_cost > 0 && graph.body(stage).cost >= share_cost) share(stage, lanes_of[stage]);

            needs.compute(stage, computed_[stage]);
            bounds[stage] = needed_[stage].bounds;
            bounds[stage].include(computed_[stage].bounds);
            for_each_step_of(stage, [&](step<rank> const&) { ++step_count; });
            cost += greater(graph.body(stage).cost, 1) * computed_[stage].count;
        }
        for (int n = 0; n < kernel.loaded.count; ++n) {
            int const source = graph.nodes[kernel.loaded[n]].stage;
            bounds[source] = needs.bounds(source);
        }
    }

    /// The last row of `source` that the block's first row needs.
    constexpr int lead(int source) const { return bounds[source].hi[shape.row_axis] - (shape.rows - 1); }

    /// Writes the steps in order. A stage runs `lead` rows ahead of the targets, after the stages before it.
    constexpr void write(step<rank>* steps) const {
        int earliest = 0;
        for (int stage = 0; stage < Graph::size; ++stage)
            if (needed_[stage].count > 0) earliest = lesser(earliest, shape.rows - bounds[stage].size(shape.row_axis));
        auto const turn = [&](step<rank> const& s) { return s.at[shape.row_axis] - lead(s.stage) - earliest; };

        int starts[point_set<rank>::capacity + 1]{};
        for (int stage = 0; stage < Graph::size; ++stage)
            for_each_step_of(stage, [&](step<rank> const& s) { ++starts[turn(s) + 1]; });
        for (int n = 0; n < shape.rows - earliest; ++n) starts[n + 1] += starts[n];
        for (int stage = 0; stage < Graph::size; ++stage)
            for_each_step_of(stage, [&](step<rank> const& s) { steps[starts[turn(s)]++] = s; });
    }

private:
    /// Computes `stage` only in the block's own columns, if that saves work. `used` are the lanes that need it.
    constexpr void share(int stage, extent<1>& used) {
        extent<rank> own = needed_[stage].bounds;
        extent<1> const sources{
            {{floor_divide(own.lo[0], shape.columns)}}, {{floor_divide(own.hi[0], shape.columns)}}, true};
        extent<1> all = lanes;
        all.include(used + sources);
        if (all.size(0) - 1 > most_halo_lanes) return;

        own.lo[0] = 0;
        own.hi[0] = shape.columns - 1;
        point_set<rank> points(own);
        needed_[stage].for_each([&](offset<rank> at) {
            at[0] = floor_modulo(at[0], shape.columns);
            points.insert(points.place(at));
        });
        if (points.count == needed_[stage].count) return;
        computed_[stage] = points;
        used = used + sources;
        lanes = all;
    }

    template <class Visit>
    constexpr void for_each_step_of(int stage, Visit const& visit) const {
        computed_[stage].for_each([&](offset<rank> const& at) { visit(step<rank>{stage, at}); });
        if (computed_[stage].count == needed_[stage].count) return;
        needed_[stage].for_each([&](offset<rank> const& at) {
            if (int const lane = floor_divide(at[0], shape.columns); lane != 0) visit(step<rank>{stage, at, lane});
        });
    }

    point_set<rank> needed_[Graph::size];
    point_set<rank> computed_[Graph::size];
};

template <int Rank, int Count>
struct step_list {
    step<Rank> steps[Count + 1];

    template <class Graph>
    constexpr explicit step_list(schedule<Graph> const& plan) {
        plan.write(steps);
    }
};

}  // namespace isotach::detail
