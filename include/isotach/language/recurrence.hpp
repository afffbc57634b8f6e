// A scan with one body, whose state is apart from its results. As a stage it is a scan like any other, of a state that
// holds both. Its inputs are its conditions, then the user's, and last the components of the initial state.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/language/scan.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class State>
struct initial_state {
    State given;
};

/// The type that a component of the state starts with. A plain real takes the widest precision of the fields.
template <class Condition, class Initial, class... Inputs>
constexpr auto starting_type() {
    if constexpr (is_traced<Condition>) {
        return symbol{};
    } else if constexpr (is_strong<Initial> || !real<element_of<Initial>>) {
        return merge_types<Condition, Initial>();
    } else {
        using fields = mp::mp_list<std::conditional_t<is_strong<Inputs>, element_of<Inputs>, void>...>;
        constexpr bool is_single = mp::mp_contains<fields, float>::value && !mp::mp_contains<fields, double>::value;
        return value<std::conditional_t<is_single, float, double>, lanes_of<Condition>>{};
    }
}

template <class Returned, class State>
constexpr bool returns_state_and_results() {
    if constexpr (is_tuple<Returned> && is_stencil_result<Returned>)
        if constexpr (mp::mp_size<Returned>::value == 2) return have_same_members<mp::mp_first<Returned>, State>;
    return false;
}

template <bool Valid>
constexpr bool require_state_and_results() {
    static_assert(
        Valid,
        "isotach: this scan's body returns isotach::tuple(state, results), where the state has the members of "
        "the initial one");
    return Valid;
}

/// What a piece reads: the initial state, and through the body. It serves only its trace.
template <class Shape, class Body, bool Starts, bool Applies>
struct recurrence_piece {
    template <class... Probes>
    constexpr auto operator()(Probes const&... all) const {
        constexpr int inputs = sizeof...(Probes) - component_count<Shape>;
        tuple<Probes...> const each(all...);
        auto const state = shaped_like<Shape>([&]<int N>(std::integral_constant<int, N>) {
            if constexpr (Starts)
                return item<inputs + N>(each)();
            else
                return decltype(item<inputs + N>(each)())(0);
        });
        if constexpr (Applies)
            return [&]<int... N>(std::integer_sequence<int, N...>) {
                return Body{}(state, item<N>(each)...);
            }(std::make_integer_sequence<int, inputs>{});
        else
            return state;
    }
};

/// `Shape` is that of the state. `Ranges` is the number of those in which the body applies, or 0 for everywhere. With
/// any, the conditions are the start and the ranges, and then both again for the later pieces.
template <int Direction, int Ranges, class Shape, class Body>
struct recurrence {
    using is_scan = void;
    static constexpr bool has_one_body = true;
    static constexpr int initial_count = component_count<Shape>;
    using later_ranges = std::conditional_t<Ranges == 0, range_counts<>, range_counts<Ranges>>;  // Past the start.
    static constexpr int conditions = Ranges == 0 ? 1 : 2 * (1 + Ranges);
    using piece_ranges = std::conditional_t<Ranges == 0, range_counts<1>, range_counts<1 + Ranges, 1, Ranges>>;

    /// Whether a condition holds where a piece applies.
    static constexpr bool holds(int piece, int condition) {
        return condition % (1 + Ranges) == 0 ? piece < (Ranges == 0 ? 1 : 2) : piece % 2 == 0;
    }

    /// Gives the type of the state with the results, and the trace.
    template <class... Accessors>
    constexpr auto operator()(Accessors const&... all) const {
        return typed(tuple<Accessors const*...>(&all...), inputs_among<sizeof...(Accessors)>{});
    }

    template <bool MayStart, class Both, class... Accessors>
    [[gnu::always_inline]] static constexpr Both step(Both const& previous, Accessors const&... all) {
        return advance<MayStart, Both>(item<0>(previous), tuple<Accessors const*...>(&all...),
                                       inputs_among<sizeof...(Accessors)>{}, std::make_integer_sequence<int, Ranges>{});
    }

    template <int Arity>
    using inputs_among = std::make_integer_sequence<int, Arity - conditions - component_count<Shape>>;

private:
    template <class Accessors, int First>
    struct reading {
        Accessors const& all;

        template <int N>
        [[gnu::always_inline]] constexpr auto operator()(std::integral_constant<int, N>) const {
            return (*item<First + N>(all))();
        }
    };

    template <class Condition, class State, class... Inputs>
    static constexpr auto widest_from(Inputs const&... inputs) {
        using next = decltype(Body{}(State{}, inputs...));
        if constexpr (!require_state_and_results<returns_state_and_results<next, State>()>())
            return;
        else if constexpr (std::is_same_v<merged<Condition, State, mp::mp_first<next>>, State>)
            return tuple<State, merged<Condition, mp::mp_second<next>>>{};
        else
            return widest_from<Condition, merged<Condition, State, mp::mp_first<next>>>(inputs...);
    }

    template <class Condition, class Accessors, int First, class... Values>
    struct starting {
        template <int N>
        constexpr auto operator()(std::integral_constant<int, N>) const {
            using initial = decltype((*item<First + N>(std::declval<Accessors const&>()))());
            return starting_type<Condition, initial, Values...>();
        }
    };

    template <class Accessors, int... In>
    static constexpr auto typed(Accessors const& all, std::integer_sequence<int, In...> inputs) {
        using condition = decltype((*item<0>(all))());
        using first = decltype(shaped_like<Shape>(starting<condition, Accessors, conditions + sizeof...(In),
                                                           decltype((*item<conditions + In>(all))())...>{}));
        using both = decltype(widest_from<condition, first>(*item<conditions + In>(all)...));
        if constexpr (std::is_void_v<both>)
            return zeros<tuple<first, first>>();
        else
            return advance<true, both>(
                converted<mp::mp_first<both>>(shaped_like<Shape>([&](int) { return (*item<0>(all))(); })), all, inputs,
                std::make_integer_sequence<int, Ranges>{});
    }

    template <bool MayStart, class Both, class State, class Accessors, int... In, int... Range>
    [[gnu::always_inline]] static constexpr Both advance(State state, Accessors const& all,
                                                         std::integer_sequence<int, In...>,
                                                         std::integer_sequence<int, Range...>) {
        if constexpr (MayStart)
            state = either_piece(
                *item<0>(all),
                [&] {
                    return converted<State>(shaped_like<Shape>(reading<Accessors, conditions + sizeof...(In)>{all}));
                },
                [&] { return state; });
        auto const applied = [&] { return converted<Both>(inlined(Body{}, state, *item<conditions + In>(all)...)); };
        if constexpr (Ranges == 0) {
            return inlined(applied);
        } else {
            all_ranges<std::remove_cvref_t<decltype(*item<1 + Range>(all))>...> const applies{
                {item<1 + Range>(all)...}};
            return either_piece(applies, applied, [&] { return Both(state, zeros<mp::mp_second<Both>>()); });
        }
    }
};

template <int Direction, class Shape, class Body, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of<recurrence<Direction, 0, Shape, Body>, Domain, Arity>{
    2,
    piece_traces<this_source, Domain, Arity - 1, recurrence_piece<Shape, Body, true, true>,
                 recurrence_piece<Shape, Body, false, true>>,
    range_counts<1>::starts.along, Direction};

template <int Direction, int Ranges, class Shape, class Body, class Domain, int Arity>
    requires(Ranges > 0)
inline constexpr piece_list<Domain::rank> pieces_of<recurrence<Direction, Ranges, Shape, Body>, Domain, Arity>{
    4,
    piece_traces<this_source, Domain, Arity - 2 * (1 + Ranges), recurrence_piece<Shape, Body, true, true>,
                 recurrence_piece<Shape, Body, true, false>, recurrence_piece<Shape, Body, false, true>,
                 recurrence_piece<Shape, Body, false, false>>,
    range_counts<1 + Ranges, 1, Ranges>::starts.along, Direction};

template <class Body, class State, class Domain, class Inputs>
inline constexpr bool takes_state_and_probes = false;
template <class Body, class State, class Domain, int... N>
inline constexpr bool takes_state_and_probes<Body, State, Domain, std::integer_sequence<int, N...>> = requires {
    Body{}(State{}, repeated<probe<Domain>, N>{}...);
    Body{}(State{}, repeated<probe<Domain>, N>{}...);
};

template <int Direction, int Ranges, class Shape, class Body, class Domain, std::size_t... N>
inline constexpr bool takes_probes<recurrence<Direction, Ranges, Shape, Body>, Domain, std::index_sequence<N...>> =
    takes_state_and_probes<Body, merged<symbol, Shape>, Domain,
                           typename recurrence<Direction, Ranges, Shape, Body>::template inputs_among<sizeof...(N)>>;

template <class Body, class Domain, int... N>
constexpr bool has_state_and_parameters(std::integer_sequence<int, N...>) {
    return has_parameters_for<Body, symbol, repeated<probe<Domain>, N>...>();
}

template <int Direction, int Ranges, class Shape, class Body, class Domain, std::size_t... N>
inline constexpr bool has_parameters<recurrence<Direction, Ranges, Shape, Body>, Domain, std::index_sequence<N...>> =
    has_state_and_parameters<Body, Domain>(
        typename recurrence<Direction, Ranges, Shape, Body>::template inputs_among<sizeof...(N)>{});

template <int Direction, int Ranges, class Shape, class Body, class Roles>
struct given_roles<recurrence<Direction, Ranges, Shape, Body>, Roles> {
    static constexpr int first = recurrence<Direction, Ranges, Shape, Body>::conditions;
    using own = mp::mp_take_c<mp::mp_drop_c<Roles, first>, mp::mp_size<Roles>::value - first - component_count<Shape>>;
    using type = recurrence<Direction, Ranges, Shape, typename given_roles<Body, own>::type>;
};

/// What `scan` returns. `Ranges` are the conditions of its stage.
template <class Body, class State, class... Ranges>
struct recurrence_stencil {
    stencil_with_ranges<Body, Ranges...> stage;
    State initial;

    using has_takes = void;
    template <class... Inputs>
    static constexpr bool takes() {
        using all = mp::mp_append<mp::mp_list<Inputs...>, mp::mp_repeat_c<mp::mp_list<int>, component_count<State>>>;
        return []<class... All>(mp::mp_list<All...>) {
            return stencil_with_ranges<Body, Ranges...>::template takes<All...>();
        }(all{});
    }

    template <class... Inputs>
    constexpr auto operator()(Inputs... inputs) const {
        return results_of_stage(each_component<State>{}, inputs...);
    }

private:
    template <int... N, class... Inputs>
    constexpr auto results_of_stage(std::integer_sequence<int, N...>, Inputs const&... inputs) const {
        auto const both = stage(inputs..., resolve(component<N>(initial), inputs...)...);
        if constexpr (is_tuple<std::remove_const_t<decltype(both)>>)
            return item<1>(both);
        else
            return both;  // After an error.
    }
};

template <class T>
using can_start = std::bool_constant<number<T> || is_limit<T>>;

template <class Along, int Direction, class State, class Body, class... Ranges>
constexpr auto make_recurrence(initial_state<State> const& start, piece<Ranges...> const& levels, call_site site) {
    using body = recurrence<Direction, sizeof...(Ranges), decltype(shaped_like<State>(zero_component{})),
                            typename unwrapped<Body>::type>;
    typename unstaggered<Along>::type const along{};
    auto const starts = [&] { return Direction > 0 ? first(along) : last(along); }();
    auto const made = [&]<class... All>(piece<All...> const& conditions) {
        return recurrence_stencil<body, State, All...>{anchored_to<body, mp::mp_list<Along>>(conditions, site),
                                                       start.given};
    };
    if constexpr (sizeof...(Ranges) == 0)
        return made(starts);
    else
        return made(starts && levels && starts && levels);
}

}  // namespace detail

/// The state before a scan's first level: a number, an `input<N>` or a program's field, or a structure of such.
template <class State>
constexpr detail::initial_state<State> initial(State state) {
    static_assert(detail::mp::mp_all_of<detail::components_of<State>, detail::can_start>::value,
                  "isotach: an initial state holds numbers, isotach::input<N> or a program's fields");
    return {state};
}

/// `Body` takes the state and the inputs, and returns a tuple of the next state and the level's results.
template <class Along, int Direction, class State, class Body>
constexpr auto scan(detail::direction_along<Along, Direction>, detail::initial_state<State> start, Body,
                    detail::call_site site = detail::call_site::here()) {
    return detail::make_recurrence<Along, Direction, State, Body>(start, detail::piece<>{tuple<>(), site}, site);
}

/// The same on the points of a piece. Elsewhere the state passes unchanged, and the results are 0.
template <class Along, int Direction, class... Ranges, class State, class Body>
constexpr auto scan(detail::direction_along<Along, Direction>, detail::piece<Ranges...> levels,
                    detail::initial_state<State> start, Body, detail::call_site site = detail::call_site::here()) {
    return detail::make_recurrence<Along, Direction, State, Body>(start, levels, site);
}

}  // namespace isotach
