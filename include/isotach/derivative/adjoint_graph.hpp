// The adjoint of a program, as a program: its own stages, and then the adjoint of each unit, from the last. Its ranges
// and levels are given, by the regions of the run that it reverses.
#pragma once

#include <isotach/derivative/gathers.hpp>
#include <isotach/derivative/given_spans.hpp>
#include <isotach/derivative/reversed_stage.hpp>
#include <isotach/derivative/small_stages.hpp>
#include <isotach/language/scan.hpp>
#include <isotach/transform/rewriter.hpp>

#include <bit>

namespace isotach::detail {

/// Writes the adjoint of a node at the index `Slot` along `slot`. If `Old` is no `void`, it adds a last input with that
/// element.
template <class Layout, int Node, int Slot, class Old>
struct gathering {
    static constexpr bool is_typed = true;
    static constexpr int result_count = 1;

    static constexpr void write(code_writer& writer, int* results) {
        constexpr auto const& in = inflow<Layout, Node, Node + 1>;
        *results = in.gather(writer, Node, Slot, 0, Layout::adjoint_type(Node));
        if (*results == no_value) *results = writer.zero(Layout::adjoint_type(Node));
        if constexpr (!std::is_void_v<Old>)
            *results = writer.plus(
                writer.read(in.source_count, type_of<value_for<Old, one_lane>>, offset<Layout::rank>{}), *results);
    }
};

/// A level's adjoint is summed along its axis, and goes to that one index. That of a look-up table has all indices.
template <class Layout, int Unit>
struct reversed_unit<Layout, Unit, node_kind::level> {
    static constexpr auto out = [] {
        constexpr auto level = node_at<typename Layout::program, Unit>;
        flow_list<Layout::rank, 1> found;
        if constexpr (inflow<Layout, Unit, Unit + 1>.count > 0)
            if (require_plain_weights<!level.has_slots>())
                found.add({level.source, Unit, 0, {}, 1, Layout::adjoint_type(Unit)});
        return found;
    }();
};

/// A seed.
template <class Layout, int Unit>
struct reversed_unit<Layout, Unit, node_kind::argument> {
    using element = type_at<typename Layout::seeds, Unit - Layout::size>;

    static constexpr auto out = [] {
        constexpr int result = result_at<typename Layout::program, Unit - Layout::size>;
        flow_list<Layout::rank, 1> found;
        if (Layout::active.of[result])
            found.add({result,
                       Unit,
                       0,
                       {},
                       1,
                       {value_kind::field, element_code<promoted<value_for<element, one_lane>, int>>}});
        return found;
    }();
};

/// The gradient of an argument, at the index `Slot` along `slot`. `Old` is the element of an output that it is added
/// to, or `void`.
template <int Argument, int Slot, class Old>
struct wanted_gradient {
    static constexpr int old_outputs = std::is_void_v<Old> ? 0 : 1;
};

/// One of a unit's slots.
template <int Unit, int Slot>
struct wanted_slot {
    static constexpr int old_outputs = 0;
};

/// The arguments that are connectivities.
template <class Loop>
inline constexpr node_list<1> tables_in{};
template <on_mesh Loop>
inline constexpr auto tables_in<Loop> = []<class... Roles>(mp::mp_list<Roles...>) {
    node_list<sizeof...(Roles)> found;
    int n = 0;
    ((Roles::is_table ? found.add(n++) : void(++n)), ...);
    return found;
}(typename mesh_in<Loop>::roles{});

/// The arguments are those of the program, the seeds, the outputs that are added to, the two tables and the degree of
/// each connectivity's transpose, and a `span_table`. One that `IsInterior` has no masks along the open axes, and takes
/// only transposes that fit their widths.
template <class Layout, bool IsInterior, class... Wanted>
class adjoint_writer {
    using program = typename Layout::program;
    using domain_type = typename Layout::domain_type;
    using part = given_span::part;
    static constexpr int rank = Layout::rank, first_seed = program::graph.arguments;
    static constexpr int first_old = first_seed + program::graph.result_count;
    static constexpr axis_set unmasked = IsInterior ? Layout::open_axes : 0;

public:
    static constexpr int first_transpose = (first_old + ... + Wanted::old_outputs);
    static constexpr int arguments = first_transpose + 3 * tables_in<domain_type>.count + 1;

    rewriter<std::remove_const_t<decltype(program::graph)>> writer;
    int results[sizeof...(Wanted)]{};

    constexpr explicit adjoint_writer(recorder<rank> const& to) : writer{program::graph, to} {
        for (int n = 0; n < arguments; ++n)
            writer.to.add(
                {.location = n < first_old ? location_of(n < first_seed ? n : Layout::size + n - first_seed) : -1,
                 .has_slots = n < first_seed ? program::graph.nodes[n].has_slots : n >= first_transpose});
        for_each_number(first_ints<Layout::size>{}, [&]<int N>(std::integral_constant<int, N>) {
            if constexpr (N < first_seed)
                writer.moved[N] = N;
            else if constexpr (is_stage_at<program, N>)
                writer.copy_stage(N, copied_body<program, N>, writer.copy_inputs(N));
            else
                writer.copy(N);
        });
        zero_ = writer.to.add({.kind = node_kind::integer_number});
        for_each_number(first_ints<Layout::units>{},
                        [&]<int N>(std::integral_constant<int, N>) { add_unit<Layout::units - 1 - N>(); });
        int* next = results;
        int old = first_old;
        [[maybe_unused]] int const in_order[] = {(*next++ = add_result(Wanted{}, old), old += Wanted::old_outputs)...};
    }

private:
    /// The inputs of the stage that is being added.
    using input_list = growing<int>;

    static constexpr int location_of(int unit) {
        return program::graph.nodes[unit < Layout::size ? unit : program::graph.results[unit - Layout::size]].location;
    }

    template <class Body, int Arity>
    constexpr int add_stage(input_list const& inputs, call_site site = {"", 0}) {
        int const first = writer.to.node_count;
        int const made = writer.to.add_stage(registration<Body, domain_type, Arity>::trace, &inputs[0], site);
        for (int n = first; n < writer.to.node_count && !writer.to.counting; ++n)
            writer.to.nodes[n].location = location_;
        return made;
    }

    constexpr int slot_node(int unit, int slot) const { return slot_nodes_[first_slot_[unit] + slot]; }

    constexpr void add_slot_nodes(int first, int count) {
        for (int n = 0; n < count; ++n) slot_nodes_.add(first + n);
    }

    constexpr int add_given(node_kind kind, given_span span, int source = 0, anchor end = anchor::given) {
        // Units with the same indices share a range, which a kernel then tests once.
        auto const along = [&](int unit) { return extent<rank>{}.with(span.axis, Layout::region_of(unit)); };
        for (int unit = 0; Layout::is_uniform && unit < span.unit; ++unit)
            if (!Layout::region_of(unit).empty() && along(unit) == along(span.unit)) span.unit = unit;
        return writer.to.add({.kind = kind,
                              .integer_value = span.entry(rank),
                              .axis = span.axis,
                              .lo = {anchor::given, zero_},
                              .hi = {end, zero_},
                              .source = source,
                              .location = kind == node_kind::level ? location_ : -1});
    }

    constexpr void add_ranges(input_list& inputs, int unit, axis_set axes, int level_axis = -1) {
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(axes, axis))
                inputs.add(add_given(node_kind::range, {unit, axis, axis == level_axis ? part::level : part::all}));
    }

    template <class Flows>
    constexpr void add_sources(input_list& inputs, Flows const& in) const {
        int const first = inputs.size();
        for (flow<rank> const& each : in)
            if (first + each.source == inputs.size()) inputs.add(slot_node(each.unit, each.slot));
    }

    /// Returns the first of `Count` nodes that are those from `first` on within the unit's region. A stage stays even
    /// without its mask, so that hints count alike.
    template <int Count, axis_set Axes, axis_set Kept = (Axes & ~unmasked)>
    constexpr int add_mask(int unit, int first, call_site site = {"", 0}, int level_axis = -1) {
        if constexpr (Axes == 0) {
            return first;
        } else {
            input_list inputs;
            add_ranges(inputs, unit, Kept, level_axis);
            for (int n = 0; n < Count; ++n) inputs.add(first + n);
            return add_stage<masked<passed_on, Count, Kept>, std::popcount(Kept) + Count>(inputs, site);
        }
    }

    template <int Unit, int Slot>
    constexpr int add_result(wanted_slot<Unit, Slot>, int) const {
        return slot_node(Unit, Slot);
    }

    template <int Node, int Slot, class Added>
    constexpr int add_result(wanted_gradient<Node, Slot, Added>, int old) {
        constexpr auto const& in = inflow<Layout, Node, Node + 1>;
        constexpr bool adds = !std::is_void_v<Added>;
        location_ = location_of(Node);
        if constexpr (in.count == 0) {
            return adds ? old : zero_;
        } else if constexpr (!adds && in.count == 1 && in.all[0].scale == 1 && in.all[0].at == offset<rank>{} &&
                             in.all[0].scales == scale_codes<rank>{} && in.all[0].type == Layout::adjoint_type(Node) &&
                             in.all[0].target_slot == Slot) {
            return slot_node(in.all[0].unit, in.all[0].slot);
        } else {
            input_list inputs;
            add_sources(inputs, in);
            if (adds) inputs.add(old);
            return add_stage<replayed<written_by<gathering<Layout, Node, Slot, Added>>, domain_type>,
                             in.source_count + int{adds}>(inputs);
        }
    }

    template <int Unit>
    constexpr void add_unit() {
        if constexpr (Unit >= Layout::size || Layout::nodes_in_unit(min_of(Unit, Layout::size - 1)) > 0) {
            using own = reversed<Layout, Unit>;
            first_slot_[Unit] = slot_nodes_.size(), location_ = location_of(Unit);
            if constexpr (own::out.count > 0) add_slots<Layout::masked_axes(Unit, own::out)>(own{});
        }
    }

    /// A mask also makes a field of a plain number.
    template <axis_set Axes, int Unit>
    constexpr void add_slots(reversed_unit<Layout, Unit, node_kind::argument> seed) {
        constexpr axis_set least = number<typename decltype(seed)::element> ? 0 : only_axis(0);
        constexpr axis_set kept = max_of(Axes & ~unmasked, least);
        slot_nodes_.add(add_mask < 1, Axes | least, kept > (Unit, first_seed + Unit - Layout::size));
    }

    template <axis_set Axes, int Unit>
    constexpr void add_slots(reversed_unit<Layout, Unit, node_kind::level>) {
        constexpr int axis = node_at<program, Unit>.axis;
        int total = add_result(wanted_gradient<Unit, 0, void>{}, 0);
        if constexpr (!node_at<program, Unit>.is_lookup()) {
            input_list inputs;
            inputs.add(add_given(node_kind::range, {Unit, axis, part::first}));
            inputs.add(total);
            total = add_given(node_kind::level, {Unit, axis, part::last},
                              add_stage<scan_body<1, passed_on, running_sum>, 2>(inputs));
        }
        slot_nodes_.add(add_mask<1, Axes>(Unit, total, {"", 0}, axis));
    }

    template <axis_set Axes, int Unit>
    constexpr void add_slots(reversed_unit<Layout, Unit, node_kind::stage> unit) {
        using form = typename decltype(unit)::form;
        using pieces = typename decltype(unit)::pieces;
        constexpr auto const& in = inflow<Layout, Unit, Unit + Layout::nodes_in_unit(Unit)>;
        constexpr call_site site = program::graph.nodes[node_at<program, Unit>.stage].site;
        // Pieces exist only on the whole, so their mask is a stage of its own.
        constexpr axis_set within = form::conditions == 0 ? Axes & ~unmasked : 0;
        int const before = add_state_before<form, Unit>(site);
        input_list inputs;
        add_ranges(inputs, Unit, within);
        if (form::direction != 0)
            inputs.add(add_given(node_kind::range, {Unit, program::graph.scan_order_of(Unit).axis,
                                                    form::direction > 0 ? part::last : part::first}));
        for (int n = -form::own_conditions; n < form::inputs + form::states; ++n) {
            int const state = n - form::inputs;
            inputs.add(state >= 0 && state < form::initial_count ? before + state : writer.moved[form::node_of(n)]);
        }
        add_sources(inputs, in);
        constexpr int arity = std::popcount(within) + int{form::direction != 0} + form::own_conditions + form::inputs +
                              form::states + in.source_count;
        int const first = add_stage<masked<decltype(pieces::body()), pieces::slots, within>, arity>(inputs, site);
        constexpr axis_set later = form::conditions == 0 ? 0 : Axes;
        if constexpr (pieces::slots > 0)
            add_slot_nodes(add_mask<pieces::slots, later>(Unit, first + pieces::carries, site), pieces::slots);
        if constexpr (constexpr int count = pieces::starts.count; count > 0) {
            input_list own;
            own.add(writer.moved[form::node_of(-form::conditions)]);
            for (int n = 0; n < count; ++n) own.add(first + pieces::starts[n]);
            using body = choice<range_counts<1>, passed_on, all_zero<count>>;
            add_slot_nodes(add_mask<count, Axes>(Unit, add_stage<body, 1 + count>(own, site), site), count);
        }

        for_each_number(first_ints<pieces::plan.level_count>{}, [&]<int N>(std::integral_constant<int, N>) {
            constexpr auto sum = pieces::plan.levels[N];
            add_level_sum<sum.axis>(Unit, sum.values, sum.indices, site);
        });
        int first_factor = 0;
        if constexpr (constexpr int count = pieces::factors::result_count; count > 0) {
            input_list own;
            for (int n = 0; n < std::popcount(within) + form::inputs; ++n) own.add(inputs[n]);
            using body = masked<replayed<written_by<typename pieces::factors>, domain_type>, count, within>;
            first_factor = add_stage<body, std::popcount(within) + form::inputs>(own, site);
        }
        for_each_number(first_ints<pieces::plan.gather_count>{}, [&]<int N>(std::integral_constant<int, N>) {
            add_transposed_sum<transposed_sum<Layout, pieces, N>>(Unit, first_factor, site);
        });
    }

    /// For a scan with one body: the state that each level starts from.
    template <class Form, int Unit>
    constexpr int add_state_before([[maybe_unused]] call_site site) {
        if constexpr (constexpr int count = Form::initial_count; count > 0) {
            using along = type_at<domain_type, program::graph.scan_order_of(Unit).axis>;
            input_list inputs;
            inputs.add(writer.moved[Form::node_of(-Form::conditions)]);
            for (int n = Form::inputs - count; n < Form::inputs + count; ++n)
                inputs.add(writer.moved[Form::node_of(n)]);
            using body = choice<range_counts<1>, taken_from<0, count, along, 0>,
                                taken_from<count, count, along, -Form::direction>>;
            return add_stage<body, 1 + 2 * count>(inputs, site);
        } else {
            return 0;
        }
    }

    template <int Axis>
    constexpr void add_level_sum(int unit, int values, int indices, call_site site) {
        int const position = writer.to.add({.kind = node_kind::position, .axis = Axis});
        input_list inputs;
        for (part const end : {part::first, part::last})
            inputs.add(add_given(node_kind::level, {unit, Axis, end}, position));
        inputs.add(position);
        for (int const slot : {indices, values})
            inputs.add(add_given(node_kind::level, {unit, Axis, part::all}, slot_node(unit, slot), anchor::every));
        slot_nodes_.add(add_stage<summing_levels<type_at<domain_type, Axis>>, 5>(inputs, site));
    }

    /// It is 0 beyond the connectivity's targets.
    template <class Sum>
    constexpr void add_transposed_sum(int unit, int first_factor, call_site site) {
        constexpr auto const& shape = Sum::shape;
        constexpr axis_set axes = only_axis(Layout::mesh_axis) & ~unmasked;
        constexpr int targets = first_transpose + 3 * tables_in<domain_type>.find(Sum::table);
        location_ = transposition<domain_type, Sum::table>::own::to;
        auto const start = [&](input_list& inputs, int tables) {
            add_ranges(inputs, Sum::table, axes);
            for (int n = 0; n < tables; ++n) inputs.add(targets + n);
        };
        auto const add_factors = [&](input_list& inputs) {
            for (int n = 0; n < shape.factors.count; ++n) inputs.add(first_factor + shape.factors[n]);
        };
        input_list inputs;
        start(inputs, IsInterior ? 1 : 3);
        for (int n = 0; n < shape.slots.count; ++n) inputs.add(slot_node(unit, shape.slots[n]));
        if constexpr (IsInterior) {
            constexpr int count = Sum::all_weights::result_count;
            if constexpr (count > 0) {
                input_list own;
                start(own, 1), add_factors(own);
                using body = masked<replayed<written_by<typename Sum::all_weights>, domain_type>, count, axes>;
                int const first = add_stage<body, std::popcount(axes) + 1 + shape.factors.count>(own, site);
                for (int n = 0; n < count; ++n) inputs.add(first + n);
            }
            using body = masked<replayed<written_by<typename Sum::unrolled>, domain_type>, Sum::results, axes>;
            add_slot_nodes(add_stage<body, std::popcount(axes) + 1 + shape.slots.count + count>(inputs, site),
                           Sum::results);
        } else {
            add_factors(inputs);
            using body = masked<typename Sum::looping, Sum::results, axes>;
            add_slot_nodes(add_stage<body, 4 + shape.slots.count + shape.factors.count>(inputs, site), Sum::results);
        }
    }

    int zero_ = 0;
    int location_ = -1;  // Of the stages that are being added.
    int first_slot_[Layout::units]{};
    growing<int> slot_nodes_;
};

template <class Layout, bool IsInterior, class... Wanted>
struct adjoint_graph {
    using captured = adjoint_graph;
    using domain_type = typename Layout::domain_type;
    static constexpr int rank = Layout::rank;

private:
    using writer = adjoint_writer<Layout, IsInterior, Wanted...>;

    static constexpr auto make() {
        constexpr recorder<rank> sizes = writer({}).writer.to;
        detail::graph<rank, writer::arguments, sizes.node_count, sizes.edge_count, sizeof...(Wanted)> made;
        writer const written({false, made.nodes, made.edges});
        for (int n = 0; n < made.result_count; ++n) made.results[n] = written.results[n];
        made.mesh_axis = Layout::mesh_axis;
        return made;
    }

public:
    static constexpr int first_transpose = writer::first_transpose;
    static constexpr auto graph = make();
};

}  // namespace isotach::detail
