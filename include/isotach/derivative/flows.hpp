// How the adjoint of a program is laid out. Each part of the program whose derivative is wanted is a *unit*: a stage,
// a level, or a result with its seed. A unit's adjoint has *slots*: fields that are 0 outside the region where the run
// needs the unit. A *flow* says that a slot, shifted and scaled, adds to the adjoint of a node. So every sum is a
// gather.
#pragma once

#include <isotach/derivative/stage_form.hpp>
#include <isotach/transform/prune.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <utility>

namespace isotach::detail {

template <int Rank>
struct flow {
    int target = 0, unit = 0, slot = 0;
    offset<Rank> at;  // From the slot's point to the target's.
    double scale = 1;
    value_type type;      // Of the slot.
    int target_slot = 0;  // The target's index along a mesh's dimension `slot`.
    /// For a target that is a look-up table, the slots that have the index at each place.
    offset<max_dimensions> indices = offset<max_dimensions>::all(-1);
    scale_codes<Rank> scales{};  // Which come before `at`.
    int source = 0;              // Among the flows into a unit, the number of its slot.

    /// Writes the sum of the slot, which is `input`, over the points that lead to the target's.
    constexpr int read(code_writer& writer, int input, value_type wanted) const {
        int count = 1, total = no_value;
        for (std::int64_t const code : scales.along) count *= axis_scale::with(code).over;
        for (int n = 0; n < count; ++n) {
            offset<Rank> back = offset<Rank>{} - at;
            int map = no_value;
            for (int axis = 0, rest = n; axis < Rank; ++axis) {
                if (scales[axis] == 0) continue;
                axis_scale const own = axis_scale::with(scales[axis]);
                map = writer.add(opcode::scale, {}, map);
                writer.code[map].number = axis;
                writer.code[map].constant.bits = own.reversed(at[axis], rest % own.over).code();
                back[axis] = 0, rest /= own.over;
            }
            total = writer.plus(total, writer.converted(writer.read(input, type, back, map), wanted));
        }
        return total;
    }
};

template <int Rank, int Capacity>
struct flow_list {
    int count = 0, source_count = 0;
    flow<Rank> all[Capacity + 1];

    constexpr flow<Rank> const* begin() const { return all; }
    constexpr flow<Rank> const* end() const { return all + count; }

    constexpr void add(flow<Rank> added) {
        added.source = source_count;
        for (flow<Rank> const& earlier : *this)
            if (earlier.unit == added.unit && earlier.slot == added.slot) added.source = earlier.source;
        source_count = max_of(source_count, added.source + 1);
        all[count++] = added;
    }

    /// Writes the adjoint of `target`, if it has flows. The slots are the inputs from `first` on.
    constexpr int gather(code_writer& writer, int target, int target_slot, int first, value_type type) const {
        int total = no_value;
        bool is_taken[Capacity + 1]{};
        for (int n = 0; n < count; ++n) is_taken[n] = all[n].target != target || all[n].target_slot != target_slot;
        for (int n = 0; n < count; ++n) {
            if (is_taken[n]) continue;
            double const scale = all[n].scale;
            int group = no_value;
            for (int m = n; m < count; ++m) {
                if (is_taken[m] || (all[m].scale != scale && all[m].scale != -scale)) continue;
                is_taken[m] = true;
                int const read = all[m].read(writer, first + all[m].source, type);
                group =
                    m == n ? read : writer.apply(all[m].scale == scale ? opcode::add : opcode::subtract, group, read);
            }
            total = scale == -1 && total != no_value ? writer.apply(opcode::subtract, total, group)
                                                     : writer.plus(total, writer.times(scale, group));
        }
        return total;
    }
};

/// `TypedGraph` is a merged program, and `Seeds` lists the elements of its seeds. Their domains may differ along
/// `SeedAxes`. Units are numbered as their nodes are, and the seeds follow.
template <class TypedGraph, class Seeds, axis_set SeedAxes, int... Listed>
struct adjoint_layout {
    using typed = TypedGraph;
    using program = typename TypedGraph::program_graph_type;
    using domain_type = typename program::domain_type;
    using seeds = Seeds;
    static constexpr int rank = program::rank, size = program::graph.size, units = size + program::graph.result_count;

    static constexpr int mesh_axis = mesh_axis_of<domain_type>;
    /// All axes but that of a mesh's slots, along which an adjoint has only the index 0.
    static constexpr axis_set all_axes = only_axis(mesh_axis >= 0 ? rank - 1 : rank) - 1;

    static constexpr bool has_piece_along_slots = [] {
        bool found = false;
        for (auto const& node : program::graph.nodes)
            found |= mesh_axis >= 0 && node.kind == node_kind::range && node.axis == rank - 1;
        return found;
    }();

    /// Whether each region is the run's domain, moved by what is known at compile time.
    static constexpr bool is_uniform = SeedAxes == 0 && !reaches_of<after_prune<program>>.is_position_dependent;

    static constexpr activity<program> active = [] {
        bool is_listed[program::graph.arguments]{};
        ((is_listed[Listed] = true), ...);
        return activity<program>(is_listed, TypedGraph::is_real);
    }();

    /// A plain number's adjoint has a term at each point, and is summed at the end.
    static constexpr value_type adjoint_type(int node) {
        bool const is_single = !TypedGraph::is_weak[node] && TypedGraph::element_bytes[node] == sizeof(float);
        return {value_kind::field, is_single ? element_code<float> : element_code<double>};
    }

    /// Whether each result of a stage is a unit, since on the others' points it might read what does not exist.
    /// Along a mesh they share their points, so there only pieces, levels, seeds and offsets can tell them apart.
    static constexpr bool is_split(int stage) {
        auto const& graph = program::graph;
        if (is_uniform || !graph.body(stage).is_uneven) return false;
        if (mesh_axis < 0 || SeedAxes != 0 || graph.has(node_kind::range) || graph.has(node_kind::level)) return true;
        extent<rank> const all = reaches_of<program>.computed[stage];
        for (int n = stage; n < stage + graph.body(stage).results; ++n)
            if (!reaches_of<program>.is_read(n) || reaches_of<program>.read[n].with(mesh_axis, all) != all) return true;
        return false;
    }

    /// The number of nodes whose adjoints a unit takes. It is 0 for a node that is no unit.
    static constexpr int nodes_in_unit(int n) {
        auto const& node = program::graph.nodes[n];
        if (node.kind != node_kind::stage) return node.kind == node_kind::level ? 1 : 0;
        return is_split(node.stage) ? 1 : node.stage == n ? program::graph.body(n).results : 0;
    }

    /// The units that read an active one of the nodes from `first` to before `end`, from the last.
    static constexpr node_list<units> readers_of(int first, int end) {
        auto const& graph = program::graph;
        auto const is_among = [&](int n) { return n >= first && n < end && active.of[n]; };
        node_list<units> found;
        for (int unit = units - 1; unit >= end; --unit) {
            bool reads = unit >= size && is_among(graph.results[unit - size]);
            if (unit < size && nodes_in_unit(unit) > 0) {
                bool const is_level = graph.nodes[unit].kind == node_kind::level;
                reads = is_level && is_among(graph.nodes[unit].source);
                for (int n = 0; !is_level && n < graph.body(unit).arity; ++n) reads |= is_among(graph.input(unit, n));
            }
            if (reads) found.add(unit);
        }
        return found;
    }

    /// Where `is_uniform`.
    static constexpr extent<rank> region_of(int unit) {
        return unit < size ? reaches_of<program>.region(unit) : extent<rank>::of({});
    }

    /// The indices along `slot` at which a node has an adjoint.
    static constexpr interval<int> slots_of(int node) {
        if (!program::graph.nodes[node].has_slots || region_of(node).empty()) return {0, 1};
        return {region_of(node).lo[rank - 1], region_of(node).hi[rank - 1]};
    }

    /// Those along which regions can differ. There is one at least, which shows that a region is empty.
    static constexpr axis_set uneven_axes = [] {
        axis_set axes = SeedAxes | only_axis(mesh_axis);
        for (int n = 0; n < size; ++n) {
            auto const& node = program::graph.nodes[n];
            if (node.kind == node_kind::range || node.kind == node_kind::level) axes |= only_axis(node.axis);
            for (int axis = 0; axis < rank && !region_of(n).empty(); ++axis)
                if (region_of(n).lo[axis] != 0 || region_of(n).hi[axis] != 1) axes |= only_axis(axis);
        }
        return max_of(axes & all_axes, only_axis(0));
    }();

    /// Those along which the program has no piece, scan or level. Far enough from the ends, they need no mask.
    static constexpr axis_set open_axes = [] {
        axis_set axes = program::graph.scaled_axes() == 0 ? all_axes : 0;
        for (auto const& node : program::graph.nodes)
            if (node.kind == node_kind::range || node.kind == node_kind::level) axes &= ~only_axis(node.axis);
        return axes;
    }();

    /// The axes along which the flows `out` of a unit can read its slots outside its region.
    template <class Flows>
    static constexpr axis_set masked_axes(int unit, Flows const& out) {
        if (!is_uniform) return uneven_axes;
        axis_set axes = 0;
        for (flow<rank> const& each : out)
            for (int axis = 0; axis < rank; ++axis)
                if (region_of(each.target).lo[axis] - each.at[axis] < region_of(unit).lo[axis] ||
                    region_of(each.target).hi[axis] - each.at[axis] > region_of(unit).hi[axis])
                    axes |= only_axis(axis);
        return axes;
    }

    /// Those along which the gradient of an argument may lie on other points than the run's.
    static constexpr axis_set own_axes(int argument) {
        if (!is_uniform || region_of(argument).empty()) return uneven_axes;
        axis_set axes = 0;
        for (int axis = 0; axis < rank; ++axis)
            if (region_of(argument).lo[axis] != 0 || region_of(argument).hi[axis] != 1) axes |= only_axis(axis);
        return axes;
    }
};

/// Its `out` lists the flows that leave a unit. derivative/reversed_stage.hpp and adjoint_graph.hpp define it.
template <class Layout, int Unit, node_kind Kind>
struct reversed_unit;

/// A seed stands for itself as an argument does.
template <class Layout, int Unit>
using reversed = reversed_unit < Layout,
      Unit,
      Unit<Layout::size ? node_at<typename Layout::program, min_of(Unit, Layout::size - 1)>.kind : node_kind::argument>;

template <class Layout, int First, int End>
inline constexpr node_list<Layout::units> readers_in = Layout::readers_of(First, End);

template <class Layout, int First, int End, int... N>
constexpr auto flows_into(int_list<N...>) {
    flow_list<Layout::rank, (0 + ... + reversed<Layout, readers_in<Layout, First, End>[N]>::out.count)> found;
    [[maybe_unused]] auto const take = [&](auto const& out) {
        for (flow<Layout::rank> const& each : out)
            if (each.target >= First && each.target < End) found.add(each);
    };
    (take(reversed<Layout, readers_in<Layout, First, End>[N]>::out), ...);
    return found;
}

/// The flows into the nodes from `First` to before `End`.
template <class Layout, int First, int End>
inline constexpr auto inflow = flows_into<Layout, First, End>(first_ints<readers_in<Layout, First, End>.count>{});

}  // namespace isotach::detail
