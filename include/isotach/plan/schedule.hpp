// The steps that compute one register tile of a kernel: each stage once at each point that is needed, row by row, so
// that few values are live at a time. Where register tiles run side by side in lanes, the points of a costly or a
// windowed stage in a neighbour's register tile are taken from that lane and not computed again.
#pragma once

#include <isotach/plan/guarded_axes.hpp>
#include <isotach/plan/kernel_io.hpp>
#include <isotach/plan/required_points.hpp>
#include <isotach/plan/window.hpp>

#include <cstdint>

namespace isotach::detail {

enum class action : std::uint8_t {
    load,      // One row of a register tile's width, from `at`.
    rotate,    // One of the register tile's own rows, from one tile's height further on.
    carry,     // One point of a scan, from its state on the level before the register tile.
    compute,   // One point.
    exchange,  // One point, from the lane that has its x.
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
    static constexpr int max_halo_lanes = 4;
    static constexpr int max_halo_width = 12;  // On each side of a strip. They must stay within a field's padding.
    static constexpr int max_rotated_bytes = 512;

    tile_shape shape;
    schedule_options options;
    bool slides;
    bool fits = true;                     // Nothing else is valid without it.
    extent<1> lanes = extent<1>::of({});  // The lanes that a register tile depends on.
    int step_count = 0;
    int cost = 0;   // The register tile's arithmetic.
    int loads = 0;  // The values that it reads, roughly.

    // For a kernel that slides:
    int rotated_bytes = 0;  // What passes from one register tile to the next.
    bool carries_all = true;
    int warm_up = 0,
        load_warm_up = 0;  // The rows before a strip at which register tiles must start to compute, and to load.

    constexpr schedule(Graph const& graph, kernel_io<Graph> const& kernel, tile_shape register_tile,
                       schedule_options chosen)
        : shape(register_tile), options(chosen), slides(kernel.slides) {
        required_points<Graph, Capacity> needs(graph, shape);
        for (int n = 0; n < kernel.targets.count; ++n) needs.add_target(kernel.targets[n]);
        if (slides) note_offsets(graph, kernel);
        for (int n = 0; n < kernel.computed.count && fits; ++n)
            if (int const stage = kernel.computed[n]; graph.is_stage(stage))
                add_stage(graph, needs, stage, kernel.windows.has(stage));
        for (int n = 0; n < kernel.loaded.count && fits; ++n) add_loaded(graph, needs, kernel.loaded[n]);
        for_each_step([&](step<rank> const&) { ++step_count; });
    }

    constexpr int work() const { return cost + loads; }

    /// The box around the points of `source` that a register tile holds or reads.
    constexpr extent<rank> bounds(int source) const { return of(source).bounds; }

    /// In a kernel that slides: the offsets from a target at which `source` matters.
    constexpr extent<rank> offsets(int source) const { return of(source).offsets; }

    /// Whether steps load `source` into the register tile.
    constexpr bool is_preloaded(int source) const { return of(source).is_preloaded; }

    /// The last row of `source` that the register tile's first row needs.
    constexpr int lead(int source) const {
        extent<rank> const& box = of(source).bounds;
        return max_of(ordinal(box.lo), ordinal(box.last())) - (shape.rows - 1);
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
            int const later = s.what == action::load ? (slides ? 0 : -options.load_ahead)
                              : s.what == action::exchange && is_preloaded(s.source) ? shape.rows
                                                                                     : 0;
            return ordinal(s.at) - turns[s.source] + later;
        };
        int earliest = 0;
        for_each_step([&](step<rank> const& s) { earliest = min_of(earliest, turn(s)); });
        int starts[point_set<rank>::capacity + 1]{};
        for_each_step([&](step<rank> const& s) { ++starts[turn(s) - earliest + 1]; });
        for (int n = 0; n < shape.rows - earliest; ++n) starts[n + 1] += starts[n];
        for_each_step([&](step<rank> const& s) { steps[starts[turn(s) - earliest]++] = s; });
    }

private:
    struct source_plan {
        extent<rank> bounds, offsets;
        extent<1> lanes = extent<1>::of({});  // That need it.
        point_set<rank> made;                 // What the register tile computes or loads for itself.
        point_set<rank> rotated;
        point_set<rank> exchanged;  // Of which those beside the register tile count.
        bool is_preloaded = false;
        bool carries = false;
    };

    constexpr source_plan const& of(int source) const { return sources_[number_[source]]; }

    constexpr source_plan& entry(int source) {
        if (number_[source] == 0) number_[source] = ++count_;
        return sources_[number_[source]];
    }

    constexpr void note_offsets(Graph const& graph, kernel_io<Graph> const& kernel) {
        auto const all = possible_offsets(graph, kernel);
        for (int source = 0; source < Graph::size; ++source)
            if (!all.of_source[source].empty()) entry(source).offsets = all.of_source[source];
    }

    constexpr void add_stage(Graph const& graph, required_points<Graph, Capacity>& needs, int stage, bool is_windowed) {
        if (needs.is_read_indirectly(stage)) {
            needs.recompute(stage);
            cost += max_of(graph.body(stage).cost, 1) * needs.reads(stage);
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
            register_window const rows(needed, shape, 0);
            own.made = rows.made_points();
            warm_up = max_of(warm_up, rotate(own, needed, rows));
            rotated_bytes += rows.rotated.count * shape.width * bytes;
        } else if (graph.scan_order_of(stage).axis >= 0) {
            own.made = point_set<rank>::filled(shape.points<rank>());
            own.carries = !own.made.bounds.covers(needed.bounds);
        } else if (options.share_cost > 0) {
            needs.for_each_reader(stage,
                                  [&](int reader, auto const&, auto const&) { own.lanes.extend(of(reader).lanes); });
            if (graph.body(stage).cost >= options.share_cost) share(own, needed);
        }
        needs.compute(stage, own.made);
        own.bounds.extend(own.made.bounds);
        cost += max_of(graph.body(stage).cost, 1) * own.made.count;
    }

    constexpr void add_loaded(Graph const& graph, required_points<Graph, Capacity> const& needs, int node) {
        int const source = graph.nodes[node].stage;
        source_plan& own = entry(source);
        own.bounds.extend(needs.bounds(source));
        if (!graph.nodes[node].is_array()) return;
        // Loading whole rows can widen the box, which must still fit.
        bool const widens = slides || options.load_ahead >= 0;
        if (!needs.can_list(source, point_set<rank>::capacity / (widens ? 8 : 1))) {
            int const most = input_trace<rank>::capacity * shape.volume();
            loads += needs.is_read_indirectly(source) ? min_of(needs.reads(source), 2 * most) : most;
            return;
        }
        auto const points = needs.points(source);
        loads += points.count;
        if (slides)
            load_ahead_of_window(own, points, options.bytes[node]);
        else if (options.load_ahead >= 0)
            preload(own, points);
    }

    /// The lanes that have the points of `box`.
    constexpr extent<1> lanes_across(extent<rank> const& box) const {
        return {{{floor_divide(box.lo[0], shape.width)}}, {{ceil_divide(box.hi[0], shape.width)}}};
    }

    /// Computes a stage only within the register tile's own width, if that saves work.
    constexpr void share(source_plan& stage, point_set<rank> const& needed) {
        extent<1> const sources = stage.lanes + lanes_across(needed.bounds);
        extent<1> all = lanes;
        all.extend(sources);
        if (all.spread(0) > max_halo_lanes) return;

        point_set<rank> points(needed.bounds.with(0, 0, shape.width));
        needed.for_each([&](offset<rank> at) {
            at[0] = floor_modulo(at[0], shape.width);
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
        source.bounds = source.bounds.with(0, across.lo[0] * shape.width, across.hi[0] * shape.width);
        source.made = point_set<rank>(source.bounds);
        points.for_each([&](offset<rank> at) {
            at[0] -= floor_modulo(at[0], shape.width);
            source.made.insert(source.made.place(at));
        });
        source.is_preloaded = true;
    }

    /// Gives a source its window, and returns the rows before a strip at which that starts to fill.
    constexpr int rotate(source_plan& source, point_set<rank> const& needed, register_window<rank> const& rows) {
        source.rotated = rows.rotated;
        source.exchanged = needed;
        source.bounds.extend(rows.held.with(0, 0, shape.width));
        if (needed.bounds.lo[0] < 0 || needed.bounds.hi[0] > shape.width)
            lanes.extend(lanes_across(source.offsets + shape.points<rank>()));
        return rows.warm_up(source.offsets);
    }

    /// Loads the rows of the next register tile while this one computes, as long as there are registers for them.
    constexpr void load_ahead_of_window(source_plan& source, point_set<rank> const& points, int bytes) {
        if (bytes == 0 || source.offsets.lo[0] < -max_halo_width || source.offsets.last(0) > max_halo_width) return;
        register_window const rows(points, shape, shape.rows);
        int const taken = (rows.made.count + rows.rotated.count) * shape.width * bytes;
        if (!source.is_preloaded && rotated_bytes + taken > max_rotated_bytes) {
            carries_all = false;
            return;
        }
        rotated_bytes += taken;
        source.made = rows.made;
        source.is_preloaded = true;
        load_warm_up = max_of(load_warm_up, rotate(source, points, rows));
    }

    template <class Visit>
    constexpr void for_each_step(Visit const& visit) const {
        for (int source = 0; source < Graph::size; ++source) {
            if (number_[source] == 0) continue;
            source_plan const& own = of(source);
            action const what = own.is_preloaded ? action::load : action::compute;
            own.rotated.for_each([&](offset<rank> const& at) { visit(step<rank>{action::rotate, source, at}); });
            if (own.carries) {
                offset<rank> before;
                before[shape.row_axis] = shape.downward ? shape.rows : -1;
                visit(step<rank>{action::carry, source, before});
            }
            own.made.for_each([&](offset<rank> const& at) { visit(step<rank>{what, source, at}); });
            own.exchanged.for_each([&](offset<rank> const& at) {
                if (at[0] < 0 || at[0] >= shape.width) visit(step<rank>{action::exchange, source, at});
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
