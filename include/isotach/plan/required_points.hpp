// The exact points at which a kernel needs each stage in order to produce one register tile of its targets.
// The points of a register tile share what they have in common, which is what makes inlining pay.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/language/graph.hpp>

#include <cstdint>

namespace isotach::detail {

/// A register tile is `width` adjacent points along axis 0, on `rows` consecutive rows along `row_axis`, in
/// each of `layers` consecutive layers along `layer_axis`.
struct tile_shape {
    int width, rows, row_axis;
    bool downward = false;  // Whether the rows are computed from the last to the first.
    int layers = 1, layer_axis = -1;

    constexpr int volume() const { return width * rows * layers; }

    template <int Rank>
    constexpr extent<Rank> points() const {
        auto const layer = extent<Rank>::of({}).with(0, 0, width).with(row_axis, 0, rows);
        return layers > 1 ? layer.with(layer_axis, 0, layers) : layer;
    }
};

/// The strides of a dense array over `bounds`, with axis 0 the fastest.
template <int Rank>
constexpr offset<Rank> dense_strides(extent<Rank> const& bounds) {
    offset<Rank> strides{{1}};
    for (int axis = 1; axis < Rank; ++axis) strides[axis] = strides[axis - 1] * bounds.size(axis - 1);
    return strides;
}

template <int Rank>
[[gnu::always_inline]] constexpr int dot(offset<Rank> const& a, offset<Rank> const& b) {
    return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
        return ((a.along[Axis] * b.along[Axis]) + ...);
    }(std::make_integer_sequence<int, Rank>{});
}

/// A set of offsets, as a bitmap over their box.
template <int Rank>
struct point_set {
    static constexpr int capacity = 1024;

    extent<Rank> bounds;
    offset<Rank> strides;
    int count = 0;
    std::uint64_t bits[capacity / 64]{};

    constexpr point_set() = default;
    constexpr explicit point_set(extent<Rank> const& box) : bounds(box), strides(dense_strides(box)) {}

    static constexpr point_set filled(extent<Rank> const& box) {
        point_set all(box);
        for (int place = 0, end = static_cast<int>(box.volume()); place < end; ++place) all.insert(place);
        return all;
    }

    constexpr int place(offset<Rank> const& at) const { return dot(at - bounds.lo, strides); }
    constexpr bool has(int place) const { return (bits[place / 64] >> (place % 64) & 1) != 0; }

    constexpr void insert(int place) {
        count += has(place) ? 0 : 1;
        bits[place / 64] |= std::uint64_t{1} << (place % 64);
    }

    template <class Visit>
    constexpr void for_each(Visit const& visit) const {
        offset<Rank> at = bounds.lo;
        for (int place = 0, left = count; left > 0; ++place) {
            if (has(place)) {
                visit(at);
                --left;
            }
            for (int axis = 0; axis < Rank && ++at.along[axis] >= bounds.hi.along[axis]; ++axis)
                at.along[axis] = bounds.lo.along[axis];
        }
    }
};

/// Stages are added from the last to the first, so all of a stage's readers are known when it is asked about.
/// A `source` is a stage, or a node of another kind. At most `Capacity` stages are computed.
template <class Graph, int Capacity = Graph::size>
class required_points {
    static constexpr int rank = Graph::rank;

public:
    constexpr required_points(Graph const& graph, tile_shape shape)
        : graph_(&graph),
          tile_(shape.points<rank>()),
          counts_reads_(graph.mesh_axis >= 0 || graph.scaled_axes() != 0) {}

    /// Says that the kernel writes `node`.
    constexpr void add_target(int node) { is_target_[graph_->nodes[node].stage] = true; }
    constexpr bool is_target(int source) const { return is_target_[source]; }

    constexpr bool is_needed(int source) const { return is_target_[source] || !read_[source].empty(); }

    /// Says that the kernel computes `stage` at `points`.
    constexpr void compute(int stage, point_set<rank> const& points) {
        stages_[count_] = stage;
        points_[count_++] = points;
        auto const& body = graph_->body(stage);
        for (int n = 0; n < body.arity; ++n) read_[source_of(stage, n)].extend(points.bounds + body.inputs[n].reach);
        if (counts_reads_) count_reads(stage, points.count, false);
    }

    /// Says that the kernel computes `stage` afresh for each read.
    constexpr void recompute(int stage) {
        auto const& body = graph_->body(stage);
        for (int n = 0; n < body.arity; ++n) read_[source_of(stage, n)].extend(bounds(stage) + body.inputs[n].reach);
        count_reads(stage, reads(stage), true);
    }

    /// Whether `source` is read at a neighbour or at another scale, or by a stage that is.
    constexpr bool is_read_indirectly(int source) const { return is_read_indirectly_[source]; }

    /// In a program with such reads, how often a register tile reads `source`.
    constexpr int reads(int source) const {
        return reads_[source] + (is_target_[source] ? static_cast<int>(tile_.volume()) : 0);
    }

    /// Reads at offsets that data decides count as this many, and so do more.
    static constexpr int countless = 1 << 12;

    /// The box around the points at which `source` is needed.
    constexpr extent<rank> bounds(int source) const {
        extent<rank> all = read_[source];
        if (is_target_[source]) all.extend(tile_);
        return all;
    }

    /// Whether a scan is needed beyond the register tile and the level before it, which its state still holds.
    constexpr bool is_out_of_scan(int stage) const {
        scan_order const order = graph_->scan_order_of(stage);
        return !tile_
                    .with(order.axis, tile_.lo[order.axis] - (order.direction > 0 ? 1 : 0),
                          tile_.hi[order.axis] + (order.direction < 0 ? 1 : 0))
                    .covers(bounds(stage));
    }

    /// Calls `visit(reader, its points, its trace of source)` for each computed stage that reads `source`.
    template <class Visit>
    constexpr void for_each_reader(int source, Visit const& visit) const {
        int const end = source + (graph_->is_stage(source) ? graph_->body(source).results : 1);
        for (int r = 0; r < count_; ++r) {
            auto const& body = graph_->body(stages_[r]);
            int const* const inputs = graph_->edges + graph_->nodes[stages_[r]].first_input;
            for (int n = 0, arity = body.arity; n < arity; ++n)
                if (inputs[n] >= source && inputs[n] < end && body.inputs[n].is_read())
                    visit(stages_[r], points_[r], body.inputs[n]);
        }
    }

    /// Whether `points` can list them, in a box of at most `limit` points.
    constexpr bool can_list(int source, int limit) const {
        bool complete = !is_read_indirectly_[source];
        for_each_reader(source, [&](int, auto const&, auto const& trace) { complete &= trace.is_complete(); });
        return complete && bounds(source).volume() <= limit;
    }

    constexpr point_set<rank> points(int source) const {
        point_set<rank> all(bounds(source));
        if (is_target_[source])
            point_set<rank>::filled(tile_).for_each([&](offset<rank> const& at) { all.insert(all.place(at)); });
        for_each_reader(source, [&](int, point_set<rank> const& from, input_trace<rank> const& trace) {
            int distances[input_trace<rank>::capacity]{};
            for (int n = 0; n < trace.count; ++n) distances[n] = dot(trace.offsets[n] - trace.reach.lo, all.strides);
            from.for_each([&](offset<rank> const& at) {
                int const place = all.place(at + trace.reach.lo);
                for (int n = 0; n < trace.count; ++n) all.insert(place + distances[n]);
            });
        });
        return all;
    }

private:
    constexpr int source_of(int stage, int input) const { return graph_->nodes[graph_->input(stage, input)].stage; }

    /// Several results of one stage that are read alike count once.
    constexpr void count_reads(int stage, int times, bool is_displaced) {
        auto const& body = graph_->body(stage);
        int most[Graph::size]{};
        for (int n = 0; n < body.arity; ++n) {
            auto const& read = body.inputs[n];
            int const source = source_of(stage, n);
            int const count = read.count > read.capacity ? countless : read.count + read.indirect_reads;
            reads_[source] = min_of(reads_[source] + times * max_of(count - most[source], 0), countless);
            most[source] = max_of(most[source], count);
            is_read_indirectly_[source] |= read.indirect_reads > 0 || (is_displaced && read.is_read());
        }
    }

    Graph const* graph_;
    extent<rank> tile_;
    bool counts_reads_;
    extent<rank> read_[Graph::size];
    bool is_target_[Graph::size]{}, is_read_indirectly_[Graph::size]{};
    int reads_[Graph::size]{};
    int stages_[Capacity + 1]{};
    point_set<rank> points_[Capacity + 1];
    int count_ = 0;
};

}  // namespace isotach::detail
