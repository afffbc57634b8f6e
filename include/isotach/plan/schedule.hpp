// The steps that compute one block of a kernel: each stage once at each point that is needed, row by row, so that few
// values are live at a time. Where blocks run side by side in lanes, a costly stage's points in a neighbour's columns
// are taken from that lane and not computed again.
#pragma once

#include <isotach/plan/contents.hpp>
#include <isotach/plan/demand.hpp>

#include <cstdint>

namespace isotach::detail {

enum class action : std::uint8_t {
    load,      // The columns of one block's width that start at `at`.
    compute,   // One point.
    exchange,  // One point, from the lane that has its column.
};

template <int Rank>
struct step {
    action what = action::compute;
    int source = 0;
    offset<Rank> at;
};

struct schedule_options {
    int share_cost = 0;   // Stages that cost this much are shared between lanes; 0 shares none.
    int load_ahead = -1;  // Rows between a load and its use. Below 0, loads have no steps: readers make their own.
};

template <class Graph>
struct schedule {
    static constexpr int rank = Graph::rank;
    static constexpr int most_halo_lanes = 4;

    block_shape shape;
    schedule_options options;
    bool fits = true;                     // Nothing else is valid without it.
    extent<rank> bounds[Graph::size];     // For each source, the box around the points that a block holds or reads.
    extent<1> lanes = extent<1>::of({});  // The lanes that a block depends on.
    int step_count = 0;
    int cost = 0;   // The block's arithmetic.
    int loads = 0;  // The values that it reads, roughly.

    constexpr schedule(Graph const& graph, kernel_contents<Graph> const& kernel, block_shape block,
                       schedule_options chosen)
        : shape(block), options(chosen) {
        demand needs(graph, shape);
        for (int n = 0; n < kernel.targets.count; ++n) needs.add_target(kernel.targets[n]);
        extent<1> lanes_of[Graph::size];
        for (int n = 0; n < kernel.computed.count; ++n) {
            int const stage = kernel.computed[n];
            if (!graph.is_stage(stage)) continue;
            fits = needs.can_list(stage, point_set<rank>::capacity);
            if (!fits) return;
            needed_[stage] = made_[stage] = needs.points(stage);

            lanes_of[stage] = extent<1>::of({});
            needs.for_each_reader(
                stage, [&](int reader, auto const&, auto const&) { lanes_of[stage].include(lanes_of[reader]); });
            if (options.share_cost > 0 && graph.body(stage).cost >= options.share_cost) share(stage, lanes_of[stage]);

            needs.compute(stage, made_[stage]);
            bounds[stage] = needed_[stage].bounds;
            bounds[stage].include(made_[stage].bounds);
            cost += greater(graph.body(stage).cost, 1) * made_[stage].count;
        }
        for (int n = 0; n < kernel.loaded.count; ++n) {
            auto const& node = graph.nodes[kernel.loaded[n]];
            bounds[node.stage] = needs.bounds(node.stage);
            if (!node.is_array()) continue;
            // Loading whole columns can widen the box, which must still fit.
            if (!needs.can_list(node.stage, point_set<rank>::capacity / 8)) {
                loads += input_trace<rank>::capacity * shape.volume();
                continue;
            }
            auto const points = needs.points(node.stage);
            loads += points.count;
            if (options.load_ahead >= 0) preload(node.stage, points);
        }
        for_each_step([&](step<rank> const&) { ++step_count; });
    }

    constexpr int work() const { return cost + loads; }

    /// Whether steps load `source` into the block.
    constexpr bool is_preloaded(int source) const { return preloaded_[source]; }

    /// The last row of `source` that the block's first row needs.
    constexpr int lead(int source) const {
        return greater(ordinal(bounds[source].lo), ordinal(bounds[source].hi)) - (shape.rows - 1);
    }

    /// The place of a point's row in the order of computing.
    constexpr int ordinal(offset<rank> const& at) const {
        return shape.downward ? shape.rows - 1 - at[shape.row_axis] : at[shape.row_axis];
    }

    /// Writes the steps in order. A source runs `lead` rows ahead of the targets, after the sources before it.
    constexpr void write(step<rank>* steps) const {
        auto const turn = [&](step<rank> const& s) {
            return ordinal(s.at) - lead(s.source) - (s.what == action::load ? options.load_ahead : 0);
        };
        int earliest = 0;
        for_each_step([&](step<rank> const& s) { earliest = lesser(earliest, turn(s)); });
        int starts[point_set<rank>::capacity + 1]{};
        for_each_step([&](step<rank> const& s) { ++starts[turn(s) - earliest + 1]; });
        for (int n = 0; n < shape.rows - earliest; ++n) starts[n + 1] += starts[n];
        for_each_step([&](step<rank> const& s) { steps[starts[turn(s) - earliest]++] = s; });
    }

private:
    /// The lanes that have the columns of `box`.
    constexpr extent<1> lanes_across(extent<rank> const& box) const {
        return {{{floor_divide(box.lo[0], shape.columns)}}, {{floor_divide(box.hi[0], shape.columns)}}, true};
    }

    /// Computes `stage` only in the block's own columns, if that saves work. `used` are the lanes that need it.
    constexpr void share(int stage, extent<1>& used) {
        extent<rank> own = needed_[stage].bounds;
        extent<1> const sources = used + lanes_across(own);
        extent<1> all = lanes;
        all.include(sources);
        if (all.size(0) - 1 > most_halo_lanes) return;

        own.lo[0] = 0;
        own.hi[0] = shape.columns - 1;
        point_set<rank> points(own);
        needed_[stage].for_each([&](offset<rank> at) {
            at[0] = floor_modulo(at[0], shape.columns);
            points.insert(points.place(at));
        });
        if (points.count == needed_[stage].count) return;
        made_[stage] = points;
        used = sources;
        lanes = all;
    }

    constexpr void preload(int source, point_set<rank> const& points) {
        extent<1> const across = lanes_across(bounds[source]);
        bounds[source].lo[0] = across.lo[0] * shape.columns;
        bounds[source].hi[0] = (across.hi[0] + 1) * shape.columns - 1;
        made_[source] = point_set<rank>(bounds[source]);
        points.for_each([&](offset<rank> at) {
            at[0] -= floor_modulo(at[0], shape.columns);
            made_[source].insert(made_[source].place(at));
        });
        preloaded_[source] = true;
    }

    template <class Visit>
    constexpr void for_each_step(Visit const& visit) const {
        for (int source = 0; source < Graph::size; ++source) {
            action const what = preloaded_[source] ? action::load : action::compute;
            made_[source].for_each([&](offset<rank> const& at) { visit(step<rank>{what, source, at}); });
            if (made_[source].count >= needed_[source].count) continue;
            needed_[source].for_each([&](offset<rank> const& at) {
                if (at[0] < 0 || at[0] >= shape.columns) visit(step<rank>{action::exchange, source, at});
            });
        }
    }

    point_set<rank> needed_[Graph::size];
    point_set<rank> made_[Graph::size];  // What the block computes or loads for itself.
    bool preloaded_[Graph::size]{};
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
