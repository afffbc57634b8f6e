// Piecewise stencils. One is an ordinary stage whose first inputs say which piece applies at a point.
#pragma once

#include <isotach/core/type_at.hpp>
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

template <class To, class From>
struct converting {
    From const& result;

    template <int N>
    [[gnu::always_inline]] constexpr auto operator()(std::integral_constant<int, N>) const {
        return static_cast<component_type<To, N>>(component_in<N>(result));
    }
};

/// A result in the types of `To`, component by component.
template <class To, class From>
[[gnu::always_inline]] constexpr To converted(From const& result) {
    return shaped_like<To>(converting<To, From>{result});
}

struct zero_component {
    constexpr int operator()(int) const { return 0; }
};

template <class Result>
[[gnu::always_inline]] constexpr Result zeros() {
    return converted<Result>(shaped_like<Result>(zero_component{}));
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
        return merge_types<Condition, component_type<Results, structured<Results> ? N : 0>...>();
    }
};

/// The type that several pieces' results meet in. It differs from point to point, so it is never weak.
template <class Condition, class... Results>
using merged = decltype(shaped_like<mp::mp_first<mp::mp_list<Results...>>>(merged_component<Condition, Results...>{}));

template <class First, class... Rest>
constexpr bool require_same_shape() {
    constexpr bool valid =
        is_stencil_result<First> && ((is_stencil_result<Rest> && have_same_members<Rest, First>) && ...);
    static_assert(valid,
                  "isotach: every body of a piecewise stencil or a scan returns the same number of values, and bundles "
                  "with the same members");
    return valid;
}

template <class Applies>
concept is_same_in_all_lanes = requires(Applies const& applies) { applies.holds_in_all_lanes(); };

/// `a()` where the accessor `applies` holds and `b()` elsewhere. Only lanes that disagree compute both.
template <class Applies, class A, class B>
[[gnu::always_inline]] constexpr auto either_piece(Applies const& applies, A const& a, B const& b) {
    if constexpr (is_same_in_all_lanes<Applies>) {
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

/// The accessors of a piece's ranges, as one.
template <class... Ranges>
struct all_ranges {
    tuple<Ranges const*...> each;

    [[gnu::always_inline]] constexpr auto operator()() const {
        return each.unpack([](Ranges const*... range) { return (... && (*range)()); });
    }

    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires(is_same_in_all_lanes<Ranges> && ...)
    {
        return each.unpack([](Ranges const*... range) { return (... & range->holds_in_all_lanes()); });
    }
};

/// How many ranges each piece has, but the last.
template <int... Sizes>
struct range_counts {
    static constexpr int size() { return (0 + ... + Sizes); }
    static constexpr offset<sizeof...(Sizes) + 1> starts = [] {
        offset<sizeof...(Sizes) + 1> all{{0, Sizes...}};
        for (int n = 0; n < int{sizeof...(Sizes)}; ++n) all.along[n + 1] += all.along[n];
        return all;
    }();
};

/// The body of a piecewise stage.
template <class Conditions, class... Bodies>
struct choice {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... all) const {
        return mp::mp_rename<mp::mp_take_c<mp::mp_list<Accessors...>, Conditions::size()>, given>::call(all...);
    }

private:
    template <class... Ranges>
    struct given {
        template <class... Inputs>
        [[gnu::always_inline]] static constexpr auto call(Ranges const&... ranges, Inputs const&... inputs) {
            tuple<Ranges const*...> const all(&ranges...);
            if constexpr (require_same_shape<decltype(Bodies{}(inputs...))...>())
                return pick<merged<decltype((*item<0>(all))()), decltype(Bodies{}(inputs...))...>, 0>(all, inputs...);
            else
                return (*item<0>(all))();
        }
    };

    template <int First, class Ranges, int... N>
    [[gnu::always_inline]] static constexpr auto ranges_from(Ranges const& all, std::integer_sequence<int, N...>) {
        return all_ranges<std::remove_cvref_t<decltype(*item<First + N>(all))>...>{{item<First + N>(all)...}};
    }

    template <class Result, int N, class Ranges, class... Inputs>
    [[gnu::always_inline]] static constexpr Result pick(Ranges const& all, Inputs const&... inputs) {
        auto const own = [&] { return converted<Result>(inlined(type_at<mp::mp_list<Bodies...>, N>{}, inputs...)); };
        if constexpr (N + 1 == sizeof...(Bodies)) {
            return own();
        } else {
            constexpr int first = Conditions::starts[N];
            return either_piece(
                ranges_from<first>(all, std::make_integer_sequence<int, Conditions::starts[N + 1] - first>{}), own,
                [&] { return pick<Result, N + 1>(all, inputs...); });
        }
    }
};

template <class Conditions, class... Bodies>
inline constexpr bool is_library_body<choice<Conditions, Bodies...>> = (is_library_body<Bodies> && ...);

template <class Source, class Domain, int Arity, class... Bodies>
inline constexpr body_trace<Domain::rank> const* piece_traces[sizeof...(Bodies)] = {
    &trace_of<Bodies, Domain, Arity>...};

template <class Conditions, class... Bodies, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of<choice<Conditions, Bodies...>, Domain, Arity>{
    sizeof...(Bodies), piece_traces<this_source, Domain, Arity - Conditions::size(), Bodies...>,
    Conditions::starts.along};

template <class Conditions, class... Bodies, class Domain, std::size_t... N>
inline constexpr bool takes_probes<choice<Conditions, Bodies...>, Domain, std::index_sequence<N...>> =
    (tracer_for<Bodies, Domain, sizeof...(N) - Conditions::size()>::compiles && ...);

template <class Conditions, class... Bodies, class Domain, std::size_t... N>
inline constexpr bool has_parameters<choice<Conditions, Bodies...>, Domain, std::index_sequence<N...>> =
    (has_parameters<Bodies, Domain, std::make_index_sequence<sizeof...(N) - Conditions::size()>> && ...);

template <class Conditions, class... Bodies, class Domain, int Arity>
struct written<choice<Conditions, Bodies...>, Domain, Arity> {
    using tracers = mp::mp_list<tracer_for<Bodies, Domain, Arity - Conditions::size()>...>;
};

template <class Conditions, class... Bodies>
struct leaves_of<choice<Conditions, Bodies...>> {
    using list = mp::mp_list<Bodies...>;
    template <class... Others>
    using with = choice<Conditions, Others...>;
};

template <class Conditions, class... Bodies, class Roles>
struct given_roles<choice<Conditions, Bodies...>, Roles> {
    using type = choice<Conditions, typename given_roles<Bodies, mp::mp_drop_c<Roles, Conditions::size()>>::type...>;
};

/// A stencil whose body first takes an accessor for each of `Ranges`.
template <class Body, class... Ranges>
struct stencil_with_ranges {
    tuple<Ranges...> ranges;
    call_site site;

    using has_takes = void;
    template <class... Inputs>
    static constexpr bool takes() {
        return detail::takes<stencil<Body>, Ranges..., Inputs...>();
    }

    template <class... Inputs>
    constexpr auto operator()(Inputs... inputs) const {
        return ranges.unpack(
            [&](Ranges const&... each) { return stencil<Body>(Body{}, site)(each.given(inputs...)..., inputs...); });
    }
};

/// `all` has the ranges of every piece, in order.
template <class Body, class Staggered, class... Ranges>
constexpr stencil_with_ranges<Body, Ranges...> anchored_to(piece<Ranges...> const& all, call_site site) {
    return {all.ranges.unpack([](Ranges const&... each) { return tuple<Ranges...>(each.on(Staggered{})...); }), site};
}

/// The pairs start at `First`.
template <std::size_t First, std::size_t... N, class... Parts>
constexpr auto make_piecewise(std::index_sequence<N...>, tuple<Parts...> const& parts) {
    using list = mp::mp_drop_c<mp::mp_list<Parts...>, First>;
    constexpr bool valid =
        (is_piece<type_at<list, 2 * N>> && ...) && std::is_same_v<type_at<list, 2 * sizeof...(N)>, other_points>;
    static_assert(valid,
                  "isotach: each body follows a piece, such as first(k), and the last follows isotach::elsewhere");
    if constexpr (valid) {
        using body =
            choice<range_counts<type_at<list, 2 * N>::size...>, typename unwrapped<type_at<list, 2 * N + 1>>::type...,
                   typename unwrapped<mp::mp_back<list>>::type>;
        return anchored_to<body, mp::mp_take_c<mp::mp_list<Parts...>, First>>((... && item<First + 2 * N>(parts)),
                                                                              item<First>(parts).site);
    }
}

}  // namespace detail

/// Takes `staggered(d)` for each dimension along which it lies on the faces, and then pairs of a piece and its body.
/// Where pieces meet, the one that is listed first applies.
template <class... Parts>
constexpr auto piecewise(Parts... parts) {
    constexpr std::size_t first = (0 + ... + std::size_t{detail::is_staggering<Parts>});
    constexpr std::size_t count = sizeof...(Parts) - first;
    static_assert(count % 2 == 0 && count >= 4, "isotach: write piecewise(piece, body, ..., isotach::elsewhere, body)");
    if constexpr (count % 2 == 0 && count >= 4)
        return detail::make_piecewise<first>(std::make_index_sequence<count / 2 - 1>{}, tuple<Parts...>(parts...));
}

}  // namespace isotach
