// The steps that compute one block of a kernel: each stage once at each point that is needed, row by row, so that few
// values are live at a time. Where blocks run side by side in lanes, the points of a costly or a windowed stage in a
// neighbour's columns are taken from that lane and not computed again.
#pragma once

#include <isotach/plan/carry.hpp>
#include <isotach/plan/contents.hpp>
#include <isotach/plan/demand.hpp>
#include <isotach/plan/slack.hpp>

#include <cstdint>

namespace isotach::detail {

enum class action : std::uint8_t {
    load,      // The columns of one block's width that start at `at`.
    carry,     // The block's own columns, from one block's height further on.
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
    int const* bytes = nullptr;  // Of each node, for a kernel that slides.
};

/// `Capacity` is at least the number of nodes that the kernel computes and loads.
template <class Graph, int Capacity = Graph::size>
struct schedule {
    static constexpr int rank = Graph::rank;
    static constexpr int most_halo_lanes = 4;
    static constexpr int most_halo_columns = 12;  // On each side of a strip. They must stay within a field's padding.
    static constexpr int most_carried_bytes = 512;

    block_shape shape;
    schedule_options options;
    bool slides;
    bool fits = true;                     // Nothing else is valid without it.
    extent<1> lanes = extent<1>::of({});  // The lanes that a block depends on.
    int step_count = 0;
    int cost = 0;   // The block's arithmetic.
    int loads = 0;  // The values that it reads, roughly.

    // For a kernel that slides:
    int carried_bytes = 0;  // What passes from one block to the next.
    bool carries_all = true;
    int warm_up = 0, load_warm_up = 0;  // The rows before a strip at which blocks must start to compute, and to load.

    constexpr schedule(Graph const& graph, kernel_contents<Graph> const& kernel, block_shape block,
                       schedule_options chosen)
        : shape(block), options(chosen), slides(kernel.slides) {
        demand<Graph, Capacity> needs(graph, shape);
        for (int n = 0; n < kernel.targets.count; ++n) needs.add_target(kernel.targets[n]);
        if (slides) note_offsets(graph, kernel);
        for (int n = 0; n < kernel.computed.count && fits; ++n)
            if (int const stage = kernel.computed[n]; graph.is_stage(stage))
                add_stage(graph, needs, stage, kernel.windows.has(stage));
        for (int n = 0; n < kernel.loaded.count && fits; ++n) add_loaded(graph, needs, kernel.loaded[n]);
        for_each_step([&](step<rank> const&) { ++step_count; });
    }

    constexpr int work() const { return cost + loads; }

    /// The box around the points of `source` that a block holds or reads.
    constexpr extent<rank> bounds(int source) const { return of(source).bounds; }

    /// In a kernel that slides: the offsets from a target at which `source` matters.
    constexpr extent<rank> offsets(int source) const { return of(source).offsets; }

    /// Whether steps load `source` into the block.
    constexpr bool is_preloaded(int source) const { return of(source).is_preloaded; }

    /// The last row of `source` that the block's first row needs.
    constexpr int lead(int source) const {
        extent<rank> const& box = of(source).bounds;
        return greater(ordinal(box.lo), ordinal(box.hi)) - (shape.rows - 1);
    }

    /// The place of a point's row in the order of computing.
    constexpr int ordinal(offset<rank> const& at) const {
        return shape.downward ? shape.rows - 1 - at[shape.row_axis] : at[shape.row_axis];
    }

    /// Writes the steps in order. A source runs `lead` rows ahead of the targets, after the sources before it.
    constexpr void write(step<rank>* steps) const {
        int turns[Graph::size]{};
        for (int source = 0; source < Graph::size; ++source)
            if (number_[source] > 0) turns[source] = lead(source);
        auto const turn = [&](step<rank> const& s) {
            int const later = s.what == action::load                                 ? -options.load_ahead
                              : s.what == action::exchange && is_preloaded(s.source) ? shape.rows
                                                                                     : 0;
            return ordinal(s.at) - turns[s.source] + later;
        };
        int earliest = 0;
        for_each_step([&](step<rank> const& s) { earliest = lesser(earliest, turn(s)); });
        int starts[point_set<rank>::capacity + 1]{};
        for_each_step([&](step<rank> const& s) { ++starts[turn(s) - earliest + 1]; });
        for (int n = 0; n < shape.rows - earliest; ++n) starts[n + 1] += starts[n];
        for_each_step([&](step<rank> const& s) { steps[starts[turn(s) - earliest]++] = s; });
    }

private:
    struct source_plan {
        extent<rank> bounds, offsets;
        extent<1> lanes = extent<1>::of({});  // That need it.
        point_set<rank> made;                 // What the block computes or loads for itself.
        point_set<rank> carried;
        point_set<rank> exchanged;  // Of which those outside the block's own columns count.
        bool is_preloaded = false;
    };

    constexpr source_plan const& of(int source) const { return sources_[number_[source]]; }

    constexpr source_plan& entry(int source) {
        if (number_[source] == 0) number_[source] = ++count_;
        return sources_[number_[source]];
    }

    constexpr void note_offsets(Graph const& graph, kernel_contents<Graph> const& kernel) {
        read_offsets const all(graph, kernel);
        for (int source = 0; source < Graph::size; ++source)
            if (all.possible[source].any) entry(source).offsets = all.possible[source];
    }

    constexpr void add_stage(Graph const& graph, demand<Graph, Capacity>& needs, int stage, bool is_windowed) {
        if (needs.is_gathered(stage)) {
            needs.recompute(stage);
            cost += greater(graph.body(stage).cost, 1) * needs.reads(stage);
            return;
        }
        fits = needs.can_list(stage, point_set<rank>::capacity);
        if (!fits) return;
        source_plan& own = entry(stage);
        point_set<rank> const needed = own.made = needs.points(stage);
        own.bounds = needed.bounds;
        if (is_windowed) {
            int bytes = 0;
            for (int n = 0; n < graph.body(stage).results; ++n) bytes += options.bytes[stage + n];
            window_rows const rows(needed, shape, 0);
            own.made = across_columns(rows.made, shape.columns);
            warm_up = greater(warm_up, carry(own, needed, rows));
            carried_bytes += rows.carried.count * shape.columns * bytes;
        } else if (options.share_cost > 0) {
            needs.for_each_reader(stage,
                                  [&](int reader, auto const&, auto const&) { own.lanes.include(of(reader).lanes); });
            if (graph.body(stage).cost >= options.share_cost) share(own, needed);
        }
        needs.compute(stage, own.made);
        own.bounds.include(own.made.bounds);
        cost += greater(graph.body(stage).cost, 1) * own.made.count;
    }

    constexpr void add_loaded(Graph const& graph, demand<Graph, Capacity> const& needs, int node) {
        int const source = graph.nodes[node].stage;
        source_plan& own = entry(source);
        own.bounds.include(needs.bounds(source));
        if (!graph.nodes[node].is_array()) return;
        // Loading whole columns can widen the box, which must still fit.
        if (!needs.can_list(source, point_set<rank>::capacity / 8)) {
            int const most = input_trace<rank>::capacity * shape.volume();
            loads += needs.is_gathered(source) ? lesser(needs.reads(source), 2 * most) : most;
            return;
        }
        auto const points = needs.points(source);
        loads += points.count;
        if (slides)
            load_ahead_of_window(own, points, options.bytes[node]);
        else if (options.load_ahead >= 0)
            preload(own, points);
    }

    /// The lanes that have the columns of `box`.
    constexpr extent<1> lanes_across(extent<rank> const& box) const {
        return {{{floor_divide(box.lo[0], shape.columns)}}, {{floor_divide(box.hi[0], shape.columns)}}, true};
    }

    /// Computes a stage only in the block's own columns, if that saves work.
    constexpr void share(source_plan& stage, point_set<rank> const& needed) {
        extent<rank> own = needed.bounds;
        extent<1> const sources = stage.lanes + lanes_across(own);
        extent<1> all = lanes;
        all.include(sources);
        if (all.size(0) - 1 > most_halo_lanes) return;

        own.lo[0] = 0;
        own.hi[0] = shape.columns - 1;
        point_set<rank> points(own);
        needed.for_each([&](offset<rank> at) {
            at[0] = floor_modulo(at[0], shape.columns);
            points.insert(points.place(at));
        });
        if (points.count == needed.count) return;
        stage.made = points;
        stage.exchanged = needed;
        stage.lanes = sources;
        lanes = all;
    }

    constexpr void preload(source_plan& source, point_set<rank> const& points) {
        extent<1> const across = lanes_across(source.bounds);
        source.bounds.lo[0] = across.lo[0] * shape.columns;
        source.bounds.hi[0] = (across.hi[0] + 1) * shape.columns - 1;
        source.made = point_set<rank>(source.bounds);
        points.for_each([&](offset<rank> at) {
            at[0] -= floor_modulo(at[0], shape.columns);
            source.made.insert(source.made.place(at));
        });
        source.is_preloaded = true;
    }

    /// Gives a source its window, and returns the rows before a strip at which that starts to fill.
    constexpr int carry(source_plan& source, point_set<rank> const& needed, window_rows<rank> const& rows) {
        source.carried = rows.carried;
        source.exchanged = needed;
        source.bounds.include(rows.made.bounds + block_shape{shape.columns, 1, shape.row_axis}.points<rank>());
        if (needed.bounds.lo[0] < 0 || needed.bounds.hi[0] >= shape.columns)
            lanes.include(lanes_across(source.offsets + shape.points<rank>()));
        return rows.made.bounds.hi[shape.row_axis] - (shape.rows - 1) - source.offsets.lo[shape.row_axis];
    }

    /// Loads the rows of the next block while this one computes, as long as there are registers for them.
    constexpr void load_ahead_of_window(source_plan& source, point_set<rank> const& points, int bytes) {
        if (bytes == 0 || source.offsets.lo[0] < -most_halo_columns || source.offsets.hi[0] > most_halo_columns) return;
        window_rows const rows(points, shape, shape.rows);
        int const taken = (rows.made.count + rows.carried.count) * shape.columns * bytes;
        if (!source.is_preloaded && carried_bytes + taken > most_carried_bytes) {
            carries_all = false;
            return;
        }
        carried_bytes += taken;
        source.made = rows.made;
        source.is_preloaded = true;
        load_warm_up = greater(load_warm_up, carry(source, points, rows));
    }

    template <class Visit>
    constexpr void for_each_step(Visit const& visit) const {
        for (int source = 0; source < Graph::size; ++source) {
            if (number_[source] == 0) continue;
            source_plan const& own = of(source);
            action const what = own.is_preloaded ? action::load : action::compute;
            own.carried.for_each([&](offset<rank> const& at) { visit(step<rank>{action::carry, source, at}); });
            own.made.for_each([&](offset<rank> const& at) { visit(step<rank>{what, source, at}); });
            own.exchanged.for_each([&](offset<rank> const& at) {
                if (at[0] < 0 || at[0] >= shape.columns) visit(step<rank>{action::exchange, source, at});
            });
        }
    }

    int number_[Graph::size]{};  // Of each source's plan. That of number 0 is blank.
    int count_ = 0;
    source_plan sources_[Capacity + 1];
};

template <int Rank, int Count>
struct step_list {
    step<Rank> steps[Count + 1];

    constexpr explicit step_list(auto const& plan) { plan.write(steps); }
};

}  // namespace isotach::detail
