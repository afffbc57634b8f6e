// Piecewise stencils. One is an ordinary stage whose first inputs say which piece applies at a point.
#pragma once

#include <isotach/language/piece.hpp>
#include <isotach/language/stencil.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// A body, given as a lambda or as a stencil.
template <class Body>
struct unwrapped {
    static_assert(std::is_empty_v<Body> && std::is_default_constructible_v<Body>,
                  "isotach: a body is a lambda that captures nothing; pass run-time values as arguments");
    using type = Body;
};
template <class Body>
struct unwrapped<stencil<Body>> : unwrapped<Body> {};

/// A result in the types of `To`, component by component.
template <class To, class From>
[[gnu::always_inline]] constexpr To converted(From const& result) {
    return shaped_like<To>([&]<int N>(std::integral_constant<int, N>) {
        return static_cast<component_type<To, N>>(component<N>(result));
    });
}

template <class Condition, class... A>
constexpr auto merge_types() {
    if constexpr (is_traced<Condition>)
        return symbol{};
    else
        return value<std::conditional_t<(std::is_same_v<element_of<A>, bool> && ...), bool, promoted<A...>>,
                     lanes_of<Condition>>{};
}

template <class Condition, class... Results>
struct merged_component {
    template <int N>
    constexpr auto operator()(std::integral_constant<int, N>) const {
        return merge_types<Condition, component_type<Results, N>...>();
    }
};

/// The type that several pieces' results meet in. It differs from point to point, so it is never weak.
template <class Condition, class... Results>
using merged = decltype(shaped_like<mp::mp_first<mp::mp_list<Results...>>>(merged_component<Condition, Results...>{}));

template <class First, class... Rest>
constexpr bool require_same_shape() {
    constexpr bool valid = is_stencil_result<First> &&
                           ((is_stencil_result<Rest> && component_count<Rest> == component_count<First>) && ...);
    static_assert(valid, "isotach: every body of a piecewise stencil or a scan returns the same number of values");
    return valid;
}

/// `a()` where the accessor `applies` holds and `b()` elsewhere. Only lanes that disagree compute both.
template <class Applies, class A, class B>
[[gnu::always_inline]] constexpr auto either_piece(Applies const& applies, A const& a, B const& b) {
    if constexpr (requires { applies.holds_in_all_lanes(); }) {
        return applies.holds_in_all_lanes() ? a() : b();
    } else if constexpr (std::is_same_v<decltype(applies()), value<bool, one_lane>>) {
        return applies().data ? a() : b();
    } else {
        auto const condition = applies();
        auto const here = a();
        auto const there = b();
        return shaped_like<decltype(a())>([&]<int N>(std::integral_constant<int, N>) {
            return where(condition, component<N>(here), component<N>(there));
        });
    }
}

/// The body of a piecewise stage.
template <class Conditions, class... Bodies>
struct choice;

template <std::size_t... Condition, class... Bodies>
struct choice<std::index_sequence<0, Condition...>, Bodies...> {
    template <class Applies, class... Inputs>
    [[gnu::always_inline]] constexpr auto operator()(Applies const& first,
                                                     std::type_identity_t<repeated<Applies, Condition>> const&... later,
                                                     Inputs const&... inputs) const {
        if constexpr (require_same_shape<decltype(Bodies{}(inputs...))...>()) {
            using result = merged<decltype(first()), decltype(Bodies{}(inputs...))...>;
            Applies const* const applies[] = {&first, &later...};
            return pick<result, 0>(applies, inputs...);
        } else {
            return first();
        }
    }

private:
    template <class Result, std::size_t N, class Applies, class... Inputs>
    [[gnu::always_inline]] static constexpr Result pick(Applies const* const* applies, Inputs const&... inputs) {
        auto const own = [&] {
            return converted<Result>(inlined(mp::mp_at_c<mp::mp_list<Bodies...>, N>{}, inputs...));
        };
        if constexpr (N + 1 == sizeof...(Bodies))
            return own();
        else
            return either_piece(*applies[N], own, [&] { return pick<Result, N + 1>(applies, inputs...); });
    }
};

template <class Source, class Domain, int Arity, class... Bodies>
inline constexpr body_trace<Domain::rank> const* piece_traces[sizeof...(Bodies)] = {
    &trace_of<Bodies, Domain, Arity>...};

template <class Conditions, class... Bodies, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of<choice<Conditions, Bodies...>, Domain, Arity>{
    sizeof...(Bodies), piece_traces<this_source, Domain, Arity - int{Conditions::size()}, Bodies...>};

template <class Conditions, class... Bodies, class Domain, std::size_t... N>
inline constexpr bool takes_probes<choice<Conditions, Bodies...>, Domain, std::index_sequence<N...>> =
    (tracer_for<Bodies, Domain, sizeof...(N) - Conditions::size()>::compiles && ...);

template <class Conditions, class... Bodies, class Domain, std::size_t... N>
inline constexpr bool has_parameters<choice<Conditions, Bodies...>, Domain, std::index_sequence<N...>> =
    (has_parameters<Bodies, Domain, std::make_index_sequence<sizeof...(N) - Conditions::size()>> && ...);

template <class Conditions, class... Bodies, class Domain, int Arity>
struct written<choice<Conditions, Bodies...>, Domain, Arity> {
    using tracers = mp::mp_list<tracer_for<Bodies, Domain, Arity - int{Conditions::size()}>...>;
};

template <class Conditions, class... Bodies>
struct leaves_of<choice<Conditions, Bodies...>> {
    using list = mp::mp_list<Bodies...>;
    template <class... Others>
    using with = choice<Conditions, Others...>;
};

template <class Conditions, class... Bodies, class Roles>
struct reading_tables<choice<Conditions, Bodies...>, Roles> {
    using type = choice<Conditions, typename reading_tables<Bodies, mp::mp_drop_c<Roles, Conditions::size()>>::type...>;
};

/// A stencil whose body first takes an accessor for each of `Pieces`.
template <class Body, class... Pieces>
struct stencil_with_pieces {
    tuple<Pieces...> pieces;
    call_site site;

    using has_takes = void;
    template <class... Inputs>
    static constexpr bool takes() {
        return detail::takes<stencil<Body>, Pieces..., Inputs...>();
    }

    template <class... Inputs>
    constexpr auto operator()(Inputs... inputs) const {
        return pieces.unpack(
            [&](Pieces const&... each) { return stencil<Body>(Body{}, site)(each.given(inputs...)..., inputs...); });
    }
};

template <class Piece, class Other>
concept same_dimension = std::is_same_v<typename Piece::dimension_type, typename Other::dimension_type>;

template <std::size_t... N, class... Parts>
constexpr auto make_piecewise(std::index_sequence<N...> numbers, tuple<Parts...> const& parts) {
    using list = mp::mp_list<Parts...>;
    constexpr bool valid = (same_dimension<mp::mp_at_c<list, 2 * N>, mp::mp_first<list>> && ...) &&
                           std::is_same_v<mp::mp_at_c<list, 2 * sizeof...(N)>, other_points>;
    static_assert(valid, "isotach: the pieces lie along one dimension, and the last is isotach::elsewhere");
    using body = choice<decltype(numbers), typename unwrapped<mp::mp_at_c<list, 2 * N + 1>>::type...,
                        typename unwrapped<mp::mp_back<list>>::type>;
    return stencil_with_pieces<body, mp::mp_at_c<list, 2 * N>...>{{item<2 * N>(parts)...}, item<0>(parts).site};
}

}  // namespace detail

/// Takes pairs of a piece and its body. Where pieces meet, the one that is listed first applies.
template <class... Parts>
constexpr auto piecewise(Parts... parts) {
    constexpr bool paired = sizeof...(Parts) % 2 == 0 && sizeof...(Parts) >= 4;
    static_assert(paired, "isotach: write piecewise(piece, body, ..., isotach::elsewhere, body)");
    if constexpr (paired)
        return detail::make_piecewise(std::make_index_sequence<sizeof...(Parts) / 2 - 1>{}, tuple<Parts...>(parts...));
}

}  // namespace isotach
