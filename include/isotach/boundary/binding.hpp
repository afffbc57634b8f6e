// Checking a user's stencil condition, so that it neither races nor reads out of bounds, and binding it to a field.
#pragma once

#include <isotach/boundary/computed.hpp>
#include <isotach/boundary/conditions.hpp>
#include <isotach/boundary/region.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/dispatch/integers.hpp>
#include <isotach/language/stencil.hpp>
#include <isotach/transform/reach.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class T>
inline constexpr bool is_plain_stencil = false;
template <class Body>
inline constexpr bool is_plain_stencil<stencil<Body>> = true;

/// What a condition is checked against: the frame, and all fields of the call.
template <int Rank>
struct fill_context {
    fill_frame<Rank> const& frame;
    checked_argument<Rank> const* fields;
    int count;
    call_site site;
    int device;  // The backend's.

    void require_apart(checked_argument<Rank> const& input) const {
        require_on_device(device, &input, 1, site);
        for (int n = 0; n < count; ++n)
            if (input.elements.element_bytes != 0 && input.on_device == fields[n].on_device)
                if (auto const diagnostic = overlap_between(fields[n].elements, input.elements);
                    diagnostic != overlap::none)
                    refuse_overlap(diagnostic, fields[n].called, &input.called,
                                   "a condition cannot read the fields of its own call as inputs, so fill them in an "
                                   "earlier call",
                                   site);
    }
};

template <int Rank>
constexpr bool reads_inwards(extent<Rank> const& reach, int along, int side) {
    for (int axis = 0; axis < Rank; ++axis)
        if ((reach.lo[axis] < 0 && (axis != along || side == 0)) ||
            (reach.last(axis) > 0 && (axis != along || side == 1)))
            return false;
    return true;
}

template <class ProgramGraph, class Loop, int Axis, int Side, int... N, class Field, class... Inputs>
auto bind_side(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const& region,
               std::integer_sequence<int, N...>, Field& field, Inputs const&... inputs) {
    using diagnostic = decltype(diagnose_dimensions<ProgramGraph>());
    if constexpr (!is_accepted<diagnostic>) diagnostic::report();
    static_assert(ProgramGraph::graph.scaled_axes() == 0, "isotach: a condition reads at no other scale");
    constexpr auto own = reaches_of<ProgramGraph>.read[0];
    static_assert(reads_inwards(own, Axis, Side),
                  "isotach: a condition reads its field only straight towards the interior, as u(i + 1) does on "
                  "lower(i), since other lines and outer points are being filled at the same time");
    using side_type = computed_side<ProgramGraph, Loop, Axis, Side, decltype(detail::bind(Loop{}, field)),
                                    decltype(detail::bind(Loop{}, inputs))...>;

    Loop strip(region.known_before(Axis, call.frame));
    index const width = region.width(Axis, Side);
    strip.box.lo[Axis] = Side == 0 ? region.filled.lo[Axis] : region.interior.hi[Axis];
    strip.box.hi[Axis] = strip.box.lo[Axis] + width;
    if (width > 0) {
        int const depth = Side == 0 ? own.last(Axis) : -own.lo[Axis];
        if (depth > region.interior.size(Axis))
            refuse(call.site, "the condition of %s reads %d points into the interior along %s, which has only %lld",
                   region.called.spelled().text, depth, call.frame.names[Axis],
                   static_cast<long long>(region.interior.size(Axis)));
        (call.require_apart(check_argument(inputs, strip, reaches_of<ProgramGraph>.read[N + 1], "the condition's input",
                                           N + 1, {call.site.file, call.site.line})),
         ...);
    }
    side_type const side{compose<any_memory>(strip, detail::bind(strip, field), detail::bind(strip, inputs)...)};
    if constexpr (ProgramGraph::graph.result_count == 1)
        if (width > 0)
            check_integers<typename side_type::program, element_at<cursor_of<Field>>>(
                side.arguments.members, uniform_regions<ProgramGraph>{strip.box}, [&](int) { return region.called; },
                call.site);
    return side;
}

/// Checks a stencil on the sides `Claims` of a field, and binds it. Each test guards the next, for one message.
template <auto const& Stencil, class Loop, int Axis, unsigned Claims, class Field, class... Inputs>
static auto bind_stencil(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const& region, Field& field,
                         Inputs const&... inputs) {
    constexpr int arity = 1 + sizeof...(Inputs);
    constexpr bool callable =
        is_plain_stencil<std::remove_cvref_t<decltype(Stencil)>> && takes_arguments<Stencil, Loop, arity>;
    static_assert(callable, "isotach: computed takes an isotach::stencil of the field and then of each input");
    constexpr bool within = (has_dimensions_within<bounds_of<Inputs const>, bounds_of<Field>> && ...);
    static_assert(within, "isotach: an input of a condition has a dimension that the filled field lacks");
    auto const side = [&]<int Side>(std::integral_constant<int, Side>) {
        if constexpr (callable && within && (Claims >> Side & 1) != 0)
            return bind_side<program_graph<Stencil, Loop, arity>, Loop, Axis, Side>(
                call, region, std::make_integer_sequence<int, arity - 1>{}, field, inputs...);
        else
            return computed_sides<>{};
    };
    return joined_sides(side(std::integral_constant<int, 0>{}), side(std::integral_constant<int, 1>{}));
}

template <class Backend, class Loop, int Axis, unsigned Claims, auto const& Stencil, class... Held, class Field>
auto bind_call(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const& region,
               stencil_call<this_source, Stencil, Held...> const& given, Field& field) {
    if constexpr (!require_inputs<std::remove_cvref_t<decltype(std::declval<Held>().get())>...>())
        return computed_sides<>{};
    else if constexpr (!require_memory<Backend, decltype(std::declval<Held>().get())...>() ||
                       !require_no_lookup<std::remove_cvref_t<decltype(std::declval<Held>().get())>...>())
        return computed_sides<>{};
    else
        return given.inputs.unpack([&](Held const&... inputs) {
            return bind_stencil<Stencil, Loop, Axis, Claims>(call, region, field, inputs.get()...);
        });
}

template <class Condition, class Dim>
inline constexpr bool is_computed_along =
    Condition::rule == edge_rule::computed && std::is_same_v<typename Condition::along, Dim>;

/// A field's share of the launch along `Dim`, for one of its conditions.
template <class Backend, class Loop, class Dim, class Condition, class Field>
auto bind_condition([[maybe_unused]] fill_context<Loop::rank> const& call,
                    [[maybe_unused]] halo_region<Loop::rank> const& region, [[maybe_unused]] Condition const& given,
                    [[maybe_unused]] Field& field) {
    if constexpr (is_computed_along<Condition, Dim>)
        return bind_call<Backend, Loop, Loop::template axis<Dim>, Condition::claims>(call, region, given.data, field);
    else
        return computed_sides<>{};
}

}  // namespace isotach::detail
