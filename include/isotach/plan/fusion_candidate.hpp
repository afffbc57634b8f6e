// Planning one kernel. Going back from its targets, each stage that it needs is inlined, given a window, or left for an
// earlier kernel to store. A stage is inlined while the arithmetic that this repeats costs less than the other two.
// A scan joins the kernel if that reads only the point itself and the level before it, follows no other scan order and
// has no windows.
#pragma once

#include <isotach/language/nodes.hpp>
#include <isotach/plan/tile_axes.hpp>
#include <isotach/plan/window.hpp>
#include <isotach/plan/workload.hpp>
#include <isotach/transform/scales.hpp>

namespace isotach::detail {

/// In place of the number of the kernel that stores a stage.
inline constexpr int not_stored = -1, waiting = -2;

template <class Graph>
struct planning_problem : tile_axes {
    Graph const& graph;
    reaches<Graph> const& reach;
    plan_request<Graph> const& request;
    cost_model model;
    int block_axis;  // At least 0 if scans have kernels of their own (column_blocks.hpp).
};

/// How a kernel is planned.
struct candidate_terms {
    int number;           // Counted from the last kernel.
    int first, last;      // It ends with the node `last`, and computes none before `first` unless a hint says so.
    bool slides = false;  // Whether it can have windows.
    int scan_axis = -1;   // If it is known to scan, which gives its register tiles another shape.

    constexpr tile_shape shape(cost_model const& model, int row_axis) const {
        if (scan_axis >= 0) return {1, model.scanned_rows, scan_axis};
        if (slides && model.windows.kind == window_kind::planes) return {1, 1, row_axis};
        return {model.width, slides ? 1 : model.rows, row_axis};
    }
};

template <class Graph>
class fusion_candidate {
    static constexpr int rank = Graph::rank;

public:
    int kernel_of[Graph::size]{};  // Kernels count from the last, and stages wait for those that are not planned yet.
    int next = -1;                 // The last stage that waits.
    node_set<Graph::size> computed, windows;
    obstacle obstacles[Graph::size]{};
    int window_count = 0;
    int hinted_windows = 0;
    bool repeats = false;  // Whether neighbouring register tiles compute the same point of a stage.
    scan_order followed;
    workload work;

    constexpr fusion_candidate(planning_problem<Graph> const& problem, int const* before, candidate_terms terms)
        : graph_(problem.graph),
          problem_(problem),
          model_(problem.model),
          terms_(terms),
          shape_(terms.shape(model_, problem.row_axis)),
          needs_(graph_, shape_) {
        for (int node = 0; node < Graph::size; ++node) kernel_of[node] = before[node];
        if (terms.number == 0) {
            for (int const result : graph_.results) add_target(graph_.nodes[result].stage);
            followed = graph_.ending;
        }
        for (int node = terms_.last; node >= 0; --node) {
            if (graph_.nodes[node].stage != node) continue;
            bool const is_stage = graph_.nodes[node].kind == node_kind::stage;
            if (is_stage && (kernel_of[node] == waiting || needs_.is_needed(node) || has_level_read_.has(node)))
                visit(node);
            if (is_stage && (kernel_of[node] == waiting || serves_earlier_.has(node)))
                for (int n = 0; n < graph_.body(node).arity; ++n) serves_earlier_.insert(source_of(node, n));
            if (needs_.is_needed(node) && (!is_stage || kernel_of[node] == waiting)) load(node);
        }
        work.slides = window_count > 0;
        work.scans = followed != scan_order{};
        work.halo_width = halo_.spread(0);
        work.halo_rows = halo_.spread(shape_.row_axis);
        if (has_planes()) work.reads *= (1 + with_rim(halo_)) / 2;
    }

    constexpr double time() const { return density_ * work.time(model_, problem_.request.real_size); }

private:
    /// A larger box would not stay in registers, nor fit a `point_set` once the register tile is wider.
    static constexpr int largest_box = point_set<rank>::capacity / 4;

    /// Some of the arithmetic that inlining repeats is hidden behind the traffic.
    static constexpr double patience = 1.5;

    constexpr bool has_rings() const { return model_.windows.kind == window_kind::rings; }
    constexpr bool has_planes() const { return terms_.slides && model_.windows.kind == window_kind::planes; }
    constexpr int limit() const { return terms_.slides ? model_.kernel_limit / 2 : model_.kernel_limit; }
    constexpr int bytes(int source) const { return problem_.request.stage_bytes(graph_, source); }

    /// The points of `source` for each of the kernel's.
    constexpr double share_of(int source) const { return problem_.request.density[source] / density_; }

    constexpr void add_target(int source) {
        needs_.add_target(source);
        density_ = problem_.request.density[source];
        offsets_[source] = extent<rank>::of({});
        (terms_.number == 0 ? work.argument_bytes : work.temporary_bytes) += bytes(source);
    }

    /// What a read at a neighbour costs more than another. Indices and weights serve many levels.
    constexpr double indirection_of(int source) const {
        if (graph_.nodes[source].has_slots) return 0;
        return graph_.mesh_axis == 0 ? model_.gather_cost / problem_.request.real_size : model_.neighbour_cost;
    }

    /// In planes, a thread has its own column in registers.
    constexpr int reads_of_others(int source) const {
        if (!needs_.can_list(source, point_set<rank>::capacity)) return touches_[source];
        int count = 0;
        needs_.points(source).for_each([&](offset<rank> at) {
            at[shape_.row_axis] = 0;
            count += at == offset<rank>{} ? 0 : 1;
        });
        return count;
    }

    constexpr double with_rim(extent<rank> const& offsets) const {
        return has_planes() ? model_.windows.with_rim(offsets.spread(0), offsets.spread(problem_.layer_axis)) : 1;
    }

    constexpr void load(int source) {
        if (graph_.nodes[source].kind == node_kind::level)
            return has_level_read_.insert(graph_.nodes[graph_.underlying(source)].stage);
        (graph_.is_stage(source) ? work.temporary_bytes : work.argument_bytes) += bytes(source) * share_of(source);
        if (bytes(source) == 0) return;
        extent<rank> const box = needs_.bounds(source);
        if (has_planes()) {
            work.reads += 1 + reads_of_others(source);
            work.held_bytes += bytes(source) * (1 + box.size(shape_.row_axis));
            return;
        }
        double const reads =
            needs_.is_read_indirectly(source) ? needs_.reads(source) : min_of<double>(box.volume(), touches_[source]);
        work.reads += reads / shape_.volume();
        if (needs_.is_read_indirectly(source)) work.indirection += indirection_of(source) * reads / shape_.volume();
        work.held_bytes += bytes(source) * (1 + min_of(box.volume() / box.size(0), reads / shape_.width));
    }

    constexpr void visit(int stage) {
        scan_order const own = graph_.scan_order_of(stage);
        bool const is_apart = problem_.block_axis >= 0;
        bool const may_scan =
            followed == scan_order{} && window_count == 0 &&
            (is_apart ? terms_.number > 0 && stage == terms_.last : terms_.number > 0 || !model_.reduces);
        bool const in_scan_order = (own == scan_order{} && !is_apart) || own == followed || may_scan;
        bool const is_needed = needs_.is_needed(stage);
        bool const off_tile = own != scan_order{} && is_needed && needs_.is_out_of_scan(stage);
        if (has_level_read_.has(stage) || (is_needed && (off_tile || !in_scan_order))) {
            obstacles[stage] = has_level_read_.has(stage) ? obstacle::read_at_level
                               : is_apart                 ? obstacle::scans_apart
                                                          : obstacle::scan_read_elsewhere;
            kernel_of[stage] = waiting;
        } else if (kernel_of[stage] == waiting) {
            // Stages that are stored on the same points share a kernel, unless one has to run between them. Where scans
            // are apart, their levels may differ, and one may read another at the point itself.
            auto const points = [&](int of) { return pinned(problem_.reach.computed[of], problem_.block_axis); };
            bool const joins = next < 0 && in_scan_order && (!is_needed || (is_apart && is_only_on_tile(stage))) &&
                               points(stage) == points(terms_.last) && share_of(stage) == share_of(terms_.last) &&
                               graph_.nodes[stage].location == graph_.nodes[terms_.last].location &&
                               graph_.nodes[stage].held_axes == graph_.nodes[terms_.last].held_axes &&
                               total_ + cost_of(stage) * shape_.volume() <= limit() / 2;
            if (stage == terms_.last || joins) {
                kernel_of[stage] = terms_.number;
                add_target(stage);
            }
        }
        if (kernel_of[stage] != waiting && needs_.is_needed(stage)) {
            if (!place(stage))
                kernel_of[stage] = waiting;
            else if (own != scan_order{})
                followed = own;
        }
        if (kernel_of[stage] == waiting && next < 0) next = stage;
    }

    constexpr bool is_only_on_tile(int stage) const {
        return !needs_.is_read_indirectly(stage) && needs_.bounds(stage) == shape_.points<rank>();
    }

    constexpr int cost_of(int stage) const { return max_of(graph_.body(stage).cost, 1); }

    constexpr bool is_scan(int stage) const { return graph_.scan_order_of(stage) != scan_order{}; }

    /// What a stage adds to the kernel's length. A kernel that scans can take one level at a time, so only arithmetic
    /// that it repeats counts.
    constexpr int length_of(int stage, point_set<rank> const& points) const {
        bool const is_free = (terms_.scan_axis >= 0 || is_scan(stage)) && points.count == shape_.volume();
        return is_free ? 0 : cost_of(stage) * points.count;
    }

    /// Returns whether this kernel computes the stage.
    constexpr bool place(int stage) {
        placement const hint = problem_.request.hints[stage];
        obstacles[stage] = hint == placement::windowed ? obstacle_to_window(stage) : obstacle::kernel_too_long;
        if (needs_.is_read_indirectly(stage)) return hint != placement::stored && recompute(stage, hint);
        bool const listed = needs_.can_list(stage, largest_box);
        auto const points = !listed          ? point_set<rank>{}
                            : is_scan(stage) ? point_set<rank>::filled(shape_.points<rank>())
                                             : needs_.points(stage);
        bool is_read = false;
        needs_.for_each_reader(stage, [&](int reader, auto const&, auto const&) {
            repeated_[stage] = max_of(repeated_[stage], repeated_[reader]);
            is_read = true;
        });
        if (!is_read) {
            obstacles[stage] = obstacle::only_output;
            return compute(stage, points);
        }
        if (terms_.number > 0 && needs_.is_target(stage)) return compute(stage, points);
        if (!listed && (hint == placement::inlined || !has_rings())) obstacles[stage] = obstacle::too_many_points;
        if (hint == placement::stored || (hint == placement::open && stage < terms_.first)) return false;

        int const extra = points.count - shape_.volume();
        bool const wants_window =
            terms_.slides && varies(stage) &&
            (hint == placement::windowed || (hint == placement::open && (!listed || window_pays(stage, points))));
        if (wants_window && (listed || has_rings()) && open_window(stage)) return true;

        // An earlier kernel computes it anyway, and can store one field where this one would load several.
        if (hint == placement::open && serves_earlier_.has(stage) && new_stages_read(stage) > 1) return false;

        repeated_[stage] += cost_of(stage) * extra;
        bool const fits = total_ + length_of(stage, points) <= limit();
        // Where the windows have run out, inlining only pays if it spares a kernel.
        bool const pays =
            repeated_[stage] <= patience * model_.store_cost * shape_.volume() * graph_.body(stage).results &&
            (!wants_window || reads_no_stage(stage));
        bool const is_inlined =
            (fits && (pays || hint == placement::inlined)) || (extra == 0 && needs_.is_target(stage));
        return listed && is_inlined && compute(stage, points);
    }

    /// If it gets none.
    constexpr obstacle obstacle_to_window(int stage) const {
        if (!varies(stage)) return obstacle::same_everywhere;
        bool const scans = followed != scan_order{} || is_scan(stage);
        return terms_.slides && !scans ? obstacle::windows_full : obstacle::kernel_has_no_windows;
    }

    /// A stage that is read at neighbours or at another scale is computed for each read, unless storing it once costs
    /// less.
    constexpr bool recompute(int stage, placement hint) {
        auto const& body = graph_.body(stage);
        if (graph_.mesh_axis < 0 && !can_be_rescaled(graph_, stage)) return false;
        int loads = 0;
        double indirection = 0, displaced = 0;  // Of its reads at neighbours, and of its others if it is at one itself.
        for (int n = 0; n < body.arity; ++n)
            if (int const source = source_of(stage, n); bytes(source) > 0) {
                loads += body.inputs[n].indirect_reads + (graph_.nodes[source].has_slots ? 0 : body.inputs[n].count);
                indirection += indirection_of(source) * body.inputs[n].indirect_reads;
                displaced += indirection_of(source) * body.inputs[n].count;
            }
        int const reads = needs_.reads(stage);
        double const times = 1.0 * reads / shape_.volume();
        double const once = cost_of(stage) + model_.read_cost * loads;
        double const stored = share_of(stage) * (once + indirection + model_.store_cost * body.results) +
                              times * (model_.read_cost + indirection_of(stage)) * body.results;
        bool const pays = times * (once + indirection + displaced) <= stored && stage >= terms_.first;
        if (reads == needs_.countless || total_ + reads * once > limit() || (!pays && hint != placement::inlined))
            return false;
        needs_.recompute(stage);
        computed.insert(stage);
        work.operations += times * cost_of(stage);
        total_ += static_cast<int>(reads * once);
        repeats = true;
        return true;
    }

    /// Whether none of its results is the same everywhere.
    constexpr bool varies(int stage) const {
        for (int n = 0; n < graph_.body(stage).results; ++n)
            if (problem_.request.bytes[stage + n] == 0) return false;
        return true;
    }

    constexpr int source_of(int stage, int input) const { return graph_.nodes[graph_.input(stage, input)].stage; }

    /// Its inputs that are stages, and that the kernel does not need so far.
    constexpr int new_stages_read(int stage) const {
        int count = 0;
        for (int n = 0; n < graph_.body(stage).arity; ++n)
            count += graph_.is_stage(source_of(stage, n)) && !needs_.is_needed(source_of(stage, n)) ? 1 : 0;
        return count;
    }

    constexpr bool reads_no_stage(int stage) const {
        for (int n = 0; n < graph_.body(stage).arity; ++n)
            if (graph_.is_stage(source_of(stage, n))) return false;
        return true;
    }

    /// A ring is a row ahead of its readers. In planes, other threads make the other layers.
    constexpr window<rank> window_of(int stage) const {
        extent<rank> const box = needs_.bounds(stage);
        return {has_planes() ? box.with(problem_.layer_axis, 0, 1) : box, shape_, has_rings() ? 1 : 0};
    }

    constexpr bool window_pays(int stage, point_set<rank> const& points) const {
        // Inlined points share most of their reads, and a window that other threads read can cost a barrier.
        if (has_planes())
            return cost_of(stage) * (points.count - 1) >
                   (reads_of_others(stage) > 0 ? 1 : 0.5) * model_.windows.cost * graph_.body(stage).results;
        double each = cost_of(stage);
        for (int n = 0; n < graph_.body(stage).arity; ++n)
            if (bytes(graph_.input(stage, n)) > 0) each += model_.read_cost * graph_.body(stage).inputs[n].count;
        double const made = window_of(stage).newest().volume();
        return each * (points.count - made) > model_.windows.cost * made * graph_.body(stage).results;
    }

    constexpr bool open_window(int stage) {
        window_model const& room = model_.windows;
        window<rank> const opened = window_of(stage);
        extent<rank> const row = opened.newest();
        double const held_bytes = opened.held.volume() * bytes(stage);
        bool const takes_room = !has_planes() || offsets_[stage].with(shape_.row_axis, 0, 1) != extent<rank>::of({});
        double const taken = window_bytes_ + (takes_room ? held_bytes : 0);
        extent<rank> halo = halo_;
        halo.extend(offsets_[stage]);
        if (followed != scan_order{} || is_scan(stage) || window_count == room.max_stages || taken > room.max_bytes ||
            (has_planes() && (!problem_.span(row) || halo.spread(problem_.layer_axis) > room.max_halo)) ||
            row.volume() > largest_box || halo.spread(0) > room.max_halo ||
            total_ + cost_of(stage) * row.volume() > limit())
            return false;

        windows.insert(stage);
        hinted_windows += problem_.request.hints[stage] == placement::windowed ? 1 : 0;
        ++window_count;
        window_bytes_ = taken;
        halo_ = halo;
        repeated_[stage] = 0;
        // In memory, a window of several levels also takes a loop over them, and outgrows the nearest cache.
        double const levels = row.volume() / shape_.volume();
        if (takes_room) work.windowed += levels * (has_rings() ? levels : 1) * graph_.body(stage).results;
        work.held_bytes += held_bytes;
        if (has_rings()) work.reads += touches_[stage];
        if (has_planes()) work.reads += reads_of_others(stage) * graph_.body(stage).results;
        return compute(stage, point_set<rank>::filled(row));
    }

    constexpr bool compute(int stage, point_set<rank> const& points) {
        needs_.compute(stage, points);
        computed.insert(stage);
        bool const is_shared = !terms_.slides && terms_.scan_axis < 0 && model_.share_cost > 0 &&
                               cost_of(stage) >= model_.share_cost && points.bounds.size(0) > shape_.width;
        work.operations += with_rim(offsets_[stage]) * cost_of(stage) * points.count *
                           (is_shared ? 1.0 * shape_.width / points.bounds.size(0) : 1) / shape_.volume();
        total_ += length_of(stage, points);
        repeats |= points.count > shape_.volume();
        auto const& body = graph_.body(stage);
        for (int n = 0; n < body.arity; ++n) {
            int const source = source_of(stage, n);
            touches_[source] += points.count * body.inputs[n].count;
            if (terms_.slides) offsets_[source].extend(offsets_[stage] + body.inputs[n].reach);
        }
        return true;
    }

    Graph const& graph_;
    planning_problem<Graph> const& problem_;
    cost_model const& model_;
    candidate_terms terms_;
    tile_shape shape_;
    required_points<Graph> needs_;
    int repeated_[Graph::size]{};        // The arithmetic that a register tile repeats on the worst path to each stage.
    extent<rank> offsets_[Graph::size];  // From a target to each source, through all stages.
    node_set<Graph::size> has_level_read_;
    node_set<Graph::size> serves_earlier_;  // What the waiting stages need.
    int touches_[Graph::size]{};            // How often a register tile reads each source.
    int total_ = 0;                         // A register tile's arithmetic.
    double window_bytes_ = 0;
    double density_ = 1;  // Of its targets.
    extent<rank> halo_ = extent<rank>::of({});
};

}  // namespace isotach::detail
