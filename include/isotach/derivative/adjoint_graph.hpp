// The adjoint of a program, as a program: its own stages, and then the adjoint of each unit, from the last. Its ranges
// and levels are given, by the regions of the run that it reverses.
#pragma once

#include <isotach/derivative/reversed_stage.hpp>
#include <isotach/language/scan.hpp>
#include <isotach/transform/rewriter.hpp>

#include <bit>
#include <cstdint>

namespace isotach::detail {

/// Its inputs, as they are.
struct passed_on {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        return tuple<decltype(inputs())...>(inputs()...);
    }
};

template <int Results>
struct all_zero {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&...) const {
        return mp::mp_repeat_c<tuple<int>, Results>{};
    }
};

/// `Body` within a range along each of `Axes`, and 0 elsewhere. Beyond them it is not computed, so no NaN leaks.
template <class Body, int Results, axis_set Axes>
using masked = std::conditional_t<Axes == 0, Body, choice<range_counts<std::popcount(Axes)>, Body, all_zero<Results>>>;

struct running_sum {
    template <class State, class Accessor>
    [[gnu::always_inline]] constexpr auto operator()(State const& previous, Accessor const& term) const {
        return tuple{item<0>(previous) + term()};
    }
};

/// Writes the adjoint of a node, and if `Old` is no `void` adds a last input with that element.
template <class Layout, int Node, class Old = void>
struct gathering {
    static constexpr bool is_typed = true;
    static constexpr int result_count = 1;

    static constexpr void write(code_writer& writer, int* results) {
        constexpr auto const& in = inflow<Layout, Node, Node + 1>;
        *results = in.gather(writer, Node, 0, Layout::adjoint_type(Node));
        if constexpr (!std::is_void_v<Old>)
            *results = writer.plus(
                writer.read(in.source_count, type_of<value_for<Old, one_lane>>, offset<Layout::rank>{}), *results);
    }
};

template <bool IsLevel>
constexpr bool require_no_table_gradient() {
    static_assert(IsLevel,
                  "isotach: an adjoint has no gradient by the entries of a look-up table, and one of them depends on a "
                  "listed input; use the tangent, or stop_gradient");
    return IsLevel;
}

/// A level's adjoint is summed along its axis, and goes to that one index.
template <class Layout, int Unit>
struct reversed_unit<Layout, Unit, node_kind::level> {
    static constexpr auto out = [] {
        constexpr auto level = node_at<typename Layout::program, Unit>;
        flow_list<Layout::rank, 1> found;
        if constexpr (inflow<Layout, Unit, Unit + 1>.count > 0)
            if (require_no_table_gradient<!level.is_lookup()>())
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

/// What a given range or level stands for: the indices of a unit's region along an axis, the first or the last of them,
/// or the index that a level reads.
struct given_span {
    enum class part : std::uint8_t { all, first, last, level };
    int unit = 0, axis = 0;
    part which = part::all;

    constexpr int entry(int rank) const { return (unit * rank + axis) * 4 + static_cast<int>(which); }
    static constexpr given_span at(int entry, int rank) {
        return {entry / 4 / rank, entry / 4 % rank, static_cast<part>(entry % 4)};
    }
};

/// The gradient of an argument. `Old` is the element of an output that it is added to, or `void`.
template <int Argument, class Old>
struct wanted_gradient {};

/// The arguments are those of the program, the seeds, the outputs that are added to, and a `span_table`. It leaves out
/// the masks along the axes `Unmasked`.
template <class Layout, axis_set Unmasked, class... Gradients>
class adjoint_writer;

template <class Layout, axis_set Unmasked, int... Argument, class... Old>
class adjoint_writer<Layout, Unmasked, wanted_gradient<Argument, Old>...> {
    using program = typename Layout::program;
    using domain_type = typename Layout::domain_type;
    using part = given_span::part;
    static constexpr int rank = Layout::rank, first_seed = program::graph.arguments;
    static constexpr int first_old = first_seed + program::graph.result_count;

public:
    static constexpr int arguments = first_old + (1 + ... + int{!std::is_void_v<Old>});

    rewriter<std::remove_const_t<decltype(program::graph)>> writer;
    int results[sizeof...(Argument)]{};

    constexpr explicit adjoint_writer(recorder<rank> const& to) : writer{program::graph, to} {
        for (int n = 0; n < arguments; ++n) writer.to.add({});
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
        ((*next++ = add_gradient<Argument, Old>(std::is_void_v<Old> ? 0 : old++)), ...);
    }

private:
    /// The inputs of the stage that is being added.
    using input_list = growing<int>;

    template <class Body, int Arity>
    constexpr int add_stage(input_list const& inputs, call_site site = {"", 0}) {
        return writer.to.add_stage(registration<Body, domain_type, Arity>::trace, &inputs[0], site);
    }

    constexpr int add_given(node_kind kind, given_span span, int source = 0) {
        // Units with the same indices share a range, which a kernel then tests once.
        auto const along = [&](int unit) { return extent<rank>{}.with(span.axis, Layout::region_of(unit)); };
        for (int unit = 0; Layout::is_uniform && unit < span.unit; ++unit)
            if (!Layout::region_of(unit).empty() && along(unit) == along(span.unit)) span.unit = unit;
        return writer.to.add({.kind = kind,
                              .integer_value = span.entry(rank),
                              .axis = span.axis,
                              .lo = {anchor::given, zero_},
                              .hi = {anchor::given, zero_},
                              .source = source});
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
            if (first + each.source == inputs.size()) inputs.add(first_slot_[each.unit] + each.slot);
    }

    /// Returns the first of `Count` nodes that are those from `first` on within the unit's region. A stage stays even
    /// without its mask, so that hints count alike.
    template <int Count, axis_set Axes, axis_set Kept = (Axes & ~Unmasked)>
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

    template <int Node, class Added>
    constexpr int add_gradient(int old) {
        constexpr auto const& in = inflow<Layout, Node, Node + 1>;
        constexpr bool adds = !std::is_void_v<Added>;
        if constexpr (in.count == 0) {
            return adds ? old : zero_;
        } else if constexpr (!adds && in.count == 1 && in.all[0].scale == 1 && in.all[0].at == offset<rank>{} &&
                             in.all[0].type == Layout::adjoint_type(Node)) {
            return first_slot_[in.all[0].unit] + in.all[0].slot;
        } else {
            input_list inputs;
            add_sources(inputs, in);
            if (adds) inputs.add(old);
            return add_stage<replayed<written_by<gathering<Layout, Node, Added>>, domain_type>,
                             in.source_count + int{adds}>(inputs);
        }
    }

    template <int Unit>
    constexpr void add_unit() {
        if constexpr (Unit >= Layout::size || Layout::nodes_in_unit(min_of(Unit, Layout::size - 1)) > 0) {
            using own = reversed<Layout, Unit>;
            if constexpr (own::out.count > 0) first_slot_[Unit] = add_slots<Layout::masked_axes(Unit, own::out)>(own{});
        }
    }

    /// A mask also makes a field of a plain number.
    template <axis_set Axes, int Unit>
    constexpr int add_slots(reversed_unit<Layout, Unit, node_kind::argument> seed) {
        constexpr axis_set least = number<typename decltype(seed)::element> ? 0 : only_axis(0);
        return add_mask < 1, Axes | least, max_of(Axes & ~Unmasked, least) > (Unit, first_seed + Unit - Layout::size);
    }

    template <axis_set Axes, int Unit>
    constexpr int add_slots(reversed_unit<Layout, Unit, node_kind::level>) {
        constexpr int axis = node_at<program, Unit>.axis;
        input_list inputs;
        inputs.add(add_given(node_kind::range, {Unit, axis, part::first}));
        inputs.add(add_gradient<Unit, void>(0));
        int const sums = add_stage<scan_body<1, passed_on, running_sum>, 2>(inputs);
        return add_mask<1, Axes>(Unit, add_given(node_kind::level, {Unit, axis, part::last}, sums), {"", 0}, axis);
    }

    template <axis_set Axes, int Unit>
    constexpr int add_slots(reversed_unit<Layout, Unit, node_kind::stage> unit) {
        using form = typename decltype(unit)::form;
        using pieces = typename decltype(unit)::pieces;
        constexpr auto const& in = inflow<Layout, Unit, Unit + Layout::nodes_in_unit(Unit)>;
        constexpr call_site site = program::graph.nodes[node_at<program, Unit>.stage].site;
        // Pieces exist only on the whole, so their mask is a stage of its own.
        constexpr axis_set within = form::conditions == 0 ? Axes & ~Unmasked : 0;
        input_list inputs;
        add_ranges(inputs, Unit, within);
        if (form::direction != 0)
            inputs.add(add_given(node_kind::range, {Unit, program::graph.scan_order_of(Unit).axis,
                                                    form::direction > 0 ? part::last : part::first}));
        for (int n = -form::conditions; n < form::inputs + form::states; ++n)
            inputs.add(writer.moved[form::node_of(n)]);
        add_sources(inputs, in);
        constexpr int arity = std::popcount(within) + int{form::direction != 0} + form::conditions + form::inputs +
                              form::states + in.source_count;
        int const first = add_stage<masked<decltype(pieces::body()), pieces::slots, within>, arity>(inputs, site);
        return add_mask < pieces::slots, form::conditions == 0 ? 0 : Axes > (Unit, first + pieces::carries, site);
    }

    int zero_ = 0;
    int first_slot_[Layout::units]{};
};

template <class Layout, axis_set Unmasked, class... Gradients>
struct adjoint_graph {
    using captured = adjoint_graph;
    using domain_type = typename Layout::domain_type;
    static constexpr int rank = Layout::rank;

private:
    using writer = adjoint_writer<Layout, Unmasked, Gradients...>;

    static constexpr auto make() {
        constexpr recorder<rank> sizes = writer({}).writer.to;
        detail::graph<rank, writer::arguments, sizes.node_count, sizes.edge_count, sizeof...(Gradients)> made;
        writer const written({false, made.nodes, made.edges});
        for (int n = 0; n < made.result_count; ++n) made.results[n] = written.results[n];
        return made;
    }

public:
    static constexpr auto graph = make();
};

/// The table of an adjoint's given ranges and levels.
template <class Layout>
struct given_spans {
    interval<index> spans[Layout::units * Layout::rank * 4];  // NOLINT(*-member-init): it sets those that are used.

    /// `regions` are those of the run that `adjoint` reverses.
    template <class Graph, class Regions>
    given_spans(Graph const& adjoint, Regions const& regions, box<Layout::rank> const& whole) {
        for (auto const& node : adjoint.nodes) {
            if (!node.is_given()) continue;
            auto const [unit, axis, which] = given_span::at(static_cast<int>(node.integer_value), Layout::rank);
            box<Layout::rank> const points = region_of(unit, regions);
            interval<index>& span = spans[node.integer_value] = {points.lo[axis], points.hi[axis]};
            if (which == given_span::part::first) span.hi = span.lo + 1;
            if (which == given_span::part::last) span.lo = span.hi - 1;
            if constexpr (Regions::is_position_dependent)
                if (which == given_span::part::level) span = regions.span(unit);
            if (points.empty()) span = {whole.lo[axis], whole.lo[axis]};
        }
    }

private:
    template <class Regions>
    static box<Layout::rank> region_of(int unit, Regions const& regions) {
        auto const& graph = Layout::program::graph;
        if (unit >= Layout::size) return regions.output(unit - Layout::size);
        if constexpr (!Layout::is_uniform)
            if (graph.nodes[unit].kind == node_kind::stage && !regions.valid(unit).empty())
                return regions.from_start(regions.valid(unit), graph.scan_order_of(unit));
        return !Layout::is_uniform && graph.nodes[unit].kind == node_kind::stage ? box<Layout::rank>{}
                                                                                 : regions.needed(unit);
    }
};

}  // namespace isotach::detail
