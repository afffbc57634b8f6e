// Regions: the box on which one run needs each node. Most programs need their domain moved by each node's reach.
// With pieces, scans, levels or outputs on domains of their own, the boxes are worked out at run time, from the
// outputs back.
#pragma once

#include <isotach/core/neighbour_ranges.hpp>
#include <isotach/language/nodes.hpp>
#include <isotach/transform/reach.hpp>

#include <type_traits>

namespace isotach::detail {

/// The rows of a register tile that scans divide this.
inline constexpr int max_scanned_rows = 16;

template <class ProgramGraph>
struct uniform_regions {
    static constexpr int rank = ProgramGraph::rank;
    static constexpr bool is_position_dependent = false;
    static constexpr axis_set per_output_axes = 0;
    box<rank> bounds;

    constexpr uniform_regions of_part(box<rank> const& part) const { return {part}; }
    constexpr void move_to(box<rank> const& part) { bounds = part; }
    constexpr box<rank> output(int) const { return bounds; }

    constexpr box<rank> needed(int node) const { return bounds + reaches_of<ProgramGraph>.region(node); }
};

/// The nodes of the limits that are not written in the program, in the order of their ranges and levels.
template <class ProgramGraph>
inline constexpr auto passed_limits = [] {
    constexpr auto const& graph = ProgramGraph::graph;
    node_list<2 * graph.size> found;
    for (auto const& node : graph.nodes) {
        if (node.kind != node_kind::range && node.kind != node_kind::level) continue;
        if (!graph.nodes[node.lo.distance].is_number()) found.add(node.lo.distance);
        if (node.kind == node_kind::range && !graph.nodes[node.hi.distance].is_number()) found.add(node.hi.distance);
    }
    return found;
}();

/// What a run fixes for a program whose regions depend on it.
template <class ProgramGraph>
struct frame {
    static constexpr auto const& graph = ProgramGraph::graph;
    static constexpr int rank = ProgramGraph::rank;

    box<rank> whole;
    box<rank> outputs[graph.result_count];
    interval<index> spans[graph.size]{};    // The indices of each range, and those that each level may stand for.
    bool is_known[graph.size]{};            // False if it has a passed limit whose value is not given.
    neighbour_ranges const* const* tables;  // For each argument that is a connectivity.
    index const* numbers;  // The value of each of the `passed_limits`. Without them, those may lie anywhere.
    interval<index> const* given_spans;

    constexpr frame(box<rank> const& whole_box, box<rank> const& where, index const* integers,
                    neighbour_ranges const* const* ranges = nullptr, interval<index> const* given = nullptr)
        : whole(whole_box), tables(ranges), numbers(integers), given_spans(given) {
        for (box<rank>& output : outputs) output = where;
        index const* next = numbers;
        for (int n = 0; n < graph.size; ++n) {
            auto const& node = graph.nodes[n];
            if (node.kind != node_kind::range && node.kind != node_kind::level) continue;
            if (node.axis < 0 && !node.is_switch()) continue;
            interval<index> const all = node.is_switch() ? interval<index>{0, 1} : whole_of(n);
            is_known[n] = true;
            auto const place = [&](limit const& at, index otherwise) {
                bool const passed = !graph.nodes[at.distance].is_number();
                if (passed && numbers == nullptr) return is_known[n] = false, otherwise;
                index distance = passed ? *next++ : graph.nodes[at.distance].integer_value;
                distance = min_of(max_of(distance, -2 * largest_index), 2 * largest_index);
                return at.from == anchor::zero || at.from == anchor::flag ? distance
                       : at.from == anchor::start                         ? all.lo + distance
                                                                          : all.hi - distance;
            };
            index const lo = place(node.lo, node.is_switch() ? 1 : all.lo);
            if (node.is_given()) {
                spans[n] = given[node.integer_value];
            } else if (node.is_switch()) {
                spans[n] = {0, lo};
            } else if (node.is_lookup()) {
                spans[n] = all;
            } else if (node.kind == node_kind::level) {
                spans[n] = {lo, is_known[n] ? lo + 1 : all.hi};
            } else {
                spans[n].lo = min_of(max_of(lo, all.lo), all.hi);
                spans[n].hi = min_of(max_of(place(node.hi, all.hi), spans[n].lo), all.hi);
            }
        }
    }

    /// Along the axis of a range or a level. On other locations than the run's, the first connectivity there says.
    constexpr interval<index> whole_of(int n) const {
        auto const& node = graph.nodes[n];
        if constexpr (on_mesh<typename ProgramGraph::domain_type>) {
            constexpr auto targets = []<class... Roles>(mp::mp_list<Roles...>) {
                return offset<sizeof...(Roles)>{{Roles::to...}};
            }(typename mesh_in<typename ProgramGraph::domain_type>::roles{});
            for (int t = 0;
                 t < int{std::extent_v<decltype(targets.along)>} && node.axis == graph.mesh_axis && node.location > 0;
                 ++t) {
                if (targets[t] == node.location) return {tables[t]->targets.lo[0], tables[t]->targets.hi[0]};
                if (targets[t] >= 0 && graph.nodes[t].location == node.location)
                    return {tables[t]->rows.lo[0], tables[t]->rows.hi[0]};
            }
        }
        return {whole.lo[node.axis], whole.hi[node.axis] + index{node.is_staggered}};
    }
};

/// `PerOutputAxes` are the axes along which the outputs' boxes may differ.
template <class ProgramGraph, axis_set PerOutputAxes = 0>
class position_dependent_regions {
    static constexpr auto const& graph = ProgramGraph::graph;
    static constexpr int mesh = graph.mesh_axis;

public:
    static constexpr int rank = ProgramGraph::rank;
    static constexpr bool is_position_dependent = true;
    static constexpr axis_set per_output_axes = PerOutputAxes;

    /// For the points of the outputs that lie in `part`.
    constexpr position_dependent_regions(frame<ProgramGraph> const& given, box<rank> const& part)
        : frame_(&given), part_(part) {
        for (region& each : found_.of_source) each.points = {part.lo, part.lo};
        for (int n = 0; n < graph.result_count; ++n)
            if (!output(n).empty()) found_.need(graph, graph.results[n], {output(n), extent<rank>::of({})});
        found_.infer(
            graph, [this](int n, region const& own) { through_level(n, own); },
            [this](int stage, region const& own, result_set results) { through_stage(stage, own, results); });
    }

    constexpr position_dependent_regions of_part(box<rank> const& part) const { return {*frame_, part}; }

    /// The same, and much faster if `part` differs from this one's only along axes on which all points are alike.
    constexpr void move_to(box<rank> const& part) {
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(uneven_axes, axis) && (part.lo[axis] != part_.lo[axis] || part.hi[axis] != part_.hi[axis]))
                return void(*this = of_part(part));
        auto const move = [lo = part.lo - part_.lo, hi = part.hi - part_.hi](region& own) {
            own.points = {own.points.lo + lo, own.points.hi + (own.empty() ? lo : hi)};
        };
        for (region& each : found_.of_source) move(each);
        for (region& each : found_.of_result) move(each);
        part_ = part;
    }

    constexpr box<rank> output(int n) const { return frame_->outputs[n].intersect(part_); }
    constexpr frame<ProgramGraph> const& given() const { return *frame_; }
    constexpr box<rank> const& whole() const { return frame_->whole; }
    constexpr interval<index> whole_of(int node) const { return frame_->whole_of(node); }
    constexpr interval<index> span(int node) const { return frame_->spans[node]; }
    constexpr box<rank> const& needed(int node) const { return found_.of_source[graph.nodes[node].stage].points; }

    /// Where one of a stage's results has values. On the rest of the stage's points, its reads may have been guarded.
    constexpr box<rank> const& valid(int node) const {
        return graph.body(graph.nodes[node].stage).is_uneven ? found_.of_result[node].points : needed(node);
    }

    /// Whether a node is read at offset zero alone.
    constexpr bool is_pointwise(int node) const { return found_.of_source[node].offsets == extent<rank>::of({}); }

    /// `points` and the levels that a scan passes on its way to them.
    constexpr box<rank> from_start(box<rank> points, scan_order scanning) const {
        if (scanning.direction == 0) return points;
        int const axis = scanning.axis;
        interval<index> const all =
            scanning.given_start > 0
                ? span(scanning.given_start)
                : interval<index>{whole().lo[axis], whole().hi[axis] + index{scanning.starts_at_top_face}};
        if (scanning.direction > 0)
            points.lo[axis] = all.lo;
        else
            points.hi[axis] = all.hi;
        return points;
    }

    /// The same for a kernel, which may also write other results beyond the scan's start. It then begins whole register
    /// tiles before the start, since a scan can start only in a register tile's first row.
    constexpr box<rank> in_tiles_from_start(box<rank> const& points, scan_order scanning, index rows) const {
        if (points.empty() || scanning.direction == 0) return points;
        box<rank> all = from_start(points, scanning);
        index& start = scanning.direction > 0 ? all.lo[scanning.axis] : all.hi[scanning.axis];
        index const beyond =
            scanning.direction > 0 ? start - points.lo[scanning.axis] : points.hi[scanning.axis] - start;
        start -= scanning.direction * ceil_divide<index>(max_of<index>(beyond, 0), rows) * rows;
        return all;
    }

private:
    struct region {
        box<rank> points;
        extent<rank> offsets;

        constexpr bool empty() const { return offsets.empty(); }

        constexpr void extend(region const& more) {
            for (int axis = 0; axis < rank; ++axis) {
                if (empty() || (points.size(axis) == 0 && more.points.size(axis) > 0)) {
                    points.lo[axis] = more.points.lo[axis], points.hi[axis] = more.points.hi[axis];
                } else if (more.points.size(axis) > 0) {
                    points.lo[axis] = min_of(points.lo[axis], more.points.lo[axis]);
                    points.hi[axis] = max_of(points.hi[axis], more.points.hi[axis]);
                }
            }
            offsets.extend(more.offsets);
        }

        constexpr bool operator==(region const&) const = default;
    };

    static constexpr axis_set uneven_axes = [] {
        axis_set axes = PerOutputAxes != 0 || mesh >= 0 ? ~axis_set{} : graph.scaled_axes();
        for (int n = 0; n < graph.size; ++n) {
            if (graph.nodes[n].kind == node_kind::range || graph.nodes[n].kind == node_kind::level)
                axes |= only_axis(graph.nodes[n].axis);
            if (graph.is_stage(n)) axes |= only_axis(graph.scan_order_of(n).axis);
        }
        return axes;
    }();

    static constexpr bool has_uneven_stage = [] {
        bool found = false;
        for (int n = 0; n < graph.size; ++n) found |= graph.is_stage(n) && graph.body(n).is_uneven;
        return found;
    }();

    /// Where no neighbour is present, a region has no points along the mesh. It still counts along the other axes,
    /// since a kernel reads something in the neighbours' stead.
    constexpr void pass_along_routes(int stage, body_trace<rank> const& body, result_set results,
                                     box<rank> const& points, extent<rank> const& offsets) {
        int const first = graph.body(stage).arity - body.arity;
        for (route<rank> const& read : body.routes) {
            if (body.is_uneven && (read.users & results) == 0) continue;
            box<rank> reached = read.from(points);
            if constexpr (mesh >= 0) {
                box<1> rows{{{points.lo[mesh]}}, {{points.hi[mesh]}}};
                for (int link = 0; link < read.chain.depth; ++link)
                    rows = frame_->tables[graph.input(stage, first + read.chain.tables[link])]->reached(
                        rows, read.chain.slots[link]);
                reached = reached.with(mesh, rows.lo[0], rows.hi[0]);
            }
            found_.need(graph, graph.input(stage, first + read.input), {reached, offsets + read.reach});
        }
    }

    constexpr void through_level(int n, region own) {
        int const axis = graph.nodes[n].axis;
        if (axis >= 0) {
            own.points = own.points.with(axis, span(n).lo, span(n).hi);
            ++own.offsets.hi[axis];  // It is read from other levels than its own.
        }
        if (axis < 0 || own.points.size(axis) > 0) found_.need(graph, graph.nodes[n].source, own);
    }

    constexpr void through_stage(int stage, region own, result_set results) {
        // Along a mesh, a stage's results share their region.
        if constexpr (mesh >= 0) own.points = own.points.with(mesh, needed(stage));
        auto const& body = graph.body(stage);
        scan_order const scanning = graph.scan_order_of(stage);
        box<rank> const computed = scanning.axis >= 0 ? from_start(own.points, scanning) : own.points;
        for (int piece = 0; piece < max_of(body.pieces.count, 1); ++piece) {
            box<rank> points = computed;
            if (body.pieces.count > 0 && !narrow_to_piece(stage, piece, points)) continue;
            pass_along_routes(stage, body.pieces.count > 0 ? *body.pieces.traces[piece] : body, results, points,
                              pinned(own.offsets, scanning.axis));
        }
    }

    /// Narrows `points` to the box around those that lie in a piece and in no earlier one, and returns whether there
    /// are any. An axis without points is left as it is.
    constexpr bool narrow_to_piece(int stage, int piece, box<rank>& points) const {
        box<rank> found = points;
        axis_set open = 0;
        for (int axis = 0; axis < rank; ++axis)
            points.size(axis) > 0 ? void(open |= only_axis(axis)) : void(found = found.with(axis, 0, 1));
        found = outside_pieces(stage, piece, inside_piece(stage, piece, found, open).points, open);
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(open, axis)) points = points.with(axis, found);
        return !found.empty();
    }

    struct piece_points {
        box<rank> points;
        bool is_exact = true;  // If not, some of them may lie outside the piece.
    };

    /// Those of `points` that lie in a piece, as far as the axes that are `open` show.
    constexpr piece_points inside_piece(int stage, int piece, box<rank> const& points, axis_set open) const {
        piece_points found{points};
        auto const [first, end] = graph.body(stage).pieces.conditions_of(piece);
        for (int n = first; n < end; ++n) {
            int const range = graph.input(stage, n);
            int const axis = graph.nodes[range].axis;
            found.is_exact &= frame_->is_known[range] && (graph.nodes[range].is_switch() || has_axis(open, axis));
            if (graph.nodes[range].is_switch() && span(range).hi == 0) found.points = {};
            if (has_axis(open, axis))
                found.points = found.points.intersect(found.points.with(axis, span(range).lo, span(range).hi));
        }
        return found;
    }

    /// The box around those of `points` that lie in none of the first `count` pieces, as far as that is known.
    constexpr box<rank> outside_pieces(int stage, int count, box<rank> points, axis_set open) const {
        box<rank> hull;
        for (; count > 0 && !points.empty(); --count) {
            auto const [inside, is_exact] = inside_piece(stage, count - 1, points, open);
            if (!is_exact || inside.empty()) continue;
            // What is left of a box without another is a box below and a box above it along each axis.
            for (int axis = 0; axis < rank; ++axis) {
                hull.extend(
                    outside_pieces(stage, count - 1, points.with(axis, points.lo[axis], inside.lo[axis]), open));
                hull.extend(
                    outside_pieces(stage, count - 1, points.with(axis, inside.hi[axis], points.hi[axis]), open));
                points = points.with(axis, inside);
            }
            return hull;
        }
        return points;
    }

    frame<ProgramGraph> const* frame_;
    box<rank> part_;
    bounds<std::remove_cvref_t<decltype(graph)>, region, has_uneven_stage> found_;
};

}  // namespace isotach::detail
