// How a boundary is described: sides, the conditions on them, and the fields that share a set of conditions.
#pragma once

#include <isotach/boundary/region.hpp>
#include <isotach/core/tuple.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/dispatch/members.hpp>
#include <isotach/language/staggered.hpp>
#include <isotach/plan/diagnostic.hpp>
#include <isotach/sid/scalar.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Dim, unsigned Claims>
struct sides {
    static_assert(is_dimension<Dim>, "isotach: a boundary is named by a dimension, lower(i) or upper(i)");
    using along = Dim;
    static constexpr unsigned claims = Claims;
};

template <class Dim>
struct sides_of : sides<Dim, both_claims> {};
template <class Dim, unsigned Claims>
struct sides_of<sides<Dim, Claims>> : sides<Dim, Claims> {};

template <class Sides, edge_rule Rule, class Data = bool>
struct condition {
    using along = typename sides_of<Sides>::along;
    using data_type = Data;
    static constexpr unsigned claims = sides_of<Sides>::claims;
    static constexpr edge_rule rule = Rule;
    Data data;
};

template <class T>
inline constexpr bool is_condition = false;
template <class Sides, edge_rule Rule, class Data>
inline constexpr bool is_condition<condition<Sides, Rule, Data>> = true;

template <class Condition>
constexpr Condition as_condition(Condition const& given) {
    return given;
}

template <class Dim>
constexpr condition<sides<Dim, staggering_claim>, edge_rule::none> as_condition(staggering<Dim> const&) {
    return {};
}

/// A named field is referred to. A number or a temporary view is kept.
template <class Input, bool Referred = std::is_lvalue_reference_v<Input> && !number<std::remove_cvref_t<Input>>>
struct held_input {
    std::remove_cvref_t<Input> data;
    constexpr decltype(auto) get() const { return as_sid(data); }
};

template <class Input>
struct held_input<Input, true> {
    constexpr held_input(Input input) : data(&input) {}
    std::remove_reference_t<Input> const* data;
    constexpr auto const& get() const { return *data; }
};

template <class Source, auto const& Stencil, class... Inputs>
struct stencil_call {
    tuple<Inputs...> inputs;
};

template <class Into, class... Conditions>
struct halo_group {
    Into fields;
    tuple<Conditions...> conditions;
};

template <class T>
inline constexpr bool is_halo_group = false;
template <class Into, class... Conditions>
inline constexpr bool is_halo_group<halo_group<Into, Conditions...>> = true;

/// A stencil of the field and of the components of its other inputs.
template <auto const& Stencil, class... Roles>
struct condition_by_members {
    using body = body_for<typename stencil_traits<std::remove_cvref_t<decltype(Stencil)>>::body, void, Roles...>;
    static constexpr stencil<body> program{body{}};
};

}  // namespace detail

/// One side of a dimension. Where a condition takes sides, the dimension itself stands for both.
template <class Dim>
constexpr detail::sides<Dim, detail::lower_claim> lower(Dim) {
    return {};
}

template <class Dim>
constexpr detail::sides<Dim, detail::upper_claim> upper(Dim) {
    return {};
}

template <class Dim>
constexpr detail::condition<Dim, detail::edge_rule::periodic> periodic(Dim) {
    static_assert(detail::is_dimension<Dim>, "isotach: periodic takes a dimension, as in periodic(i)");
    return {};
}

template <class Sides, class Number>
constexpr auto constant(Sides, [[maybe_unused]] Number const& value) {
    static_assert(detail::number<Number>, "isotach: constant takes a number; use computed to read a field");
    if constexpr (detail::number<Number>)
        return detail::condition<Sides, detail::edge_rule::constant, Number>{value};
    else
        return detail::condition<Sides, detail::edge_rule::constant>{};
}

template <class Sides>
constexpr detail::condition<Sides, detail::edge_rule::zero_gradient> zero_gradient(Sides) {
    return {};
}

template <class Sides>
constexpr detail::condition<Sides, detail::edge_rule::even_mirror> even_mirror(Sides) {
    return {};
}

template <class Sides>
constexpr detail::condition<Sides, detail::edge_rule::odd_mirror> odd_mirror(Sides) {
    return {};
}

/// Each point of the halo, from the interior outwards, becomes `Stencil(field, inputs...)`.
template <auto const& Stencil, class Sides, class... Inputs>
static constexpr auto computed(Sides, Inputs&&... inputs) {
    constexpr bool kept = ((std::is_lvalue_reference_v<Inputs> || std::is_copy_constructible_v<Inputs>) && ...);
    static_assert(kept, "isotach: computed cannot keep a temporary owning field; give the field a name");
    using diagnostic = decltype(detail::diagnose_along<Stencil, domain<typename detail::sides_of<Sides>::along>>(
        std::make_index_sequence<1 + sizeof...(Inputs)>{}));
    if constexpr (!detail::is_accepted<diagnostic>) {
        diagnostic::report();
        return zero_gradient(Sides{});  // Which adds no error.
    } else if constexpr (kept) {
        return detail::condition<Sides, detail::edge_rule::computed,
                                 detail::stencil_call<detail::this_source, Stencil, detail::held_input<Inputs>...>>{
            {tuple<detail::held_input<Inputs>...>(detail::held_input<Inputs>{inputs}...)}};
    }
}

/// The same with bundles or arrays among the inputs. It refers to the members of those that have a name.
template <auto const& Stencil, class Sides, class... Inputs>
    requires(detail::compound<Inputs> || ...)
static constexpr auto computed(Sides sides, Inputs&&... inputs) {
    using flat =
        detail::condition_by_members<Stencil, typename detail::role_of_input<std::remove_cvref_t<Inputs>>::type...>;
    using is_named =
        detail::mp::mp_append<detail::mp::mp_repeat_c<detail::mp::mp_list<std::is_lvalue_reference<Inputs>>,
                                                      detail::component_count<Inputs>>...>;
    tuple const all{&inputs...};
    return [&]<int... N>(std::integer_sequence<int, N...>) {
        return isotach::computed<flat::program>(
            sides,
            static_cast<
                std::conditional_t<detail::type_at<is_named, N>::value, decltype(detail::component_among<N>(all)),
                                   std::remove_reference_t<decltype(detail::component_among<N>(all))>&&>>(
                detail::component_among<N>(all))...);
    }(detail::each_component<tuple<std::remove_cvref_t<Inputs>...>>{});
}

/// Fields with their conditions, for a `fill_halo` whose fields do not all have the same.
template <class... Fields, class... Conditions>
auto halo(into<Fields...> fields, Conditions... conditions) {
    return detail::halo_group<into<Fields...>, decltype(detail::as_condition(conditions))...>{
        std::move(fields), {detail::as_condition(conditions)...}};
}

}  // namespace isotach
