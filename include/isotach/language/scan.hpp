// Scans. One is a stage of two pieces, of which the second also gets the stage's own result on the level before.
#pragma once

#include <isotach/language/piecewise.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Along, int Direction>
struct direction_along {
    static_assert(is_dimension<typename unstaggered<Along>::type>,
                  "isotach: a scan runs along a dimension, as in forward(k) or forward(staggered(k))");
};

/// The second body, for its trace.
template <class First, class Next>
struct later_levels {
    template <class... Inputs>
    constexpr auto operator()(Inputs const&... inputs) const {
        return Next{}(zeros<merged<symbol, decltype(First{}(inputs...))>>(), inputs...);
    }
};

template <int Direction, class First, class Next>
struct scan_body {
    using is_scan = void;
    using piece_ranges = range_counts<1>;

    /// Whether a condition holds where a piece applies.
    static constexpr bool holds(int piece, int) { return piece == 0; }

    /// `State`, widened until it holds what the second body makes of it.
    template <class State, class Starts, class... Inputs>
    static constexpr auto widest_from(Starts const& starts, Inputs const&... inputs) {
        using next = decltype(Next{}(State{}, inputs...));
        if constexpr (!require_same_shape<State, next>())
            return;
        else if constexpr (std::is_same_v<merged<decltype(starts()), State, next>, State>)
            return zeros<State>();
        else
            return widest_from<merged<decltype(starts()), State, next>>(starts, inputs...);
    }

    /// Gives the type of the state, and the trace of both bodies.
    template <class Starts, class... Inputs>
    constexpr auto operator()(Starts const& starts, Inputs const&... inputs) const {
        using first = merged<decltype(starts()), decltype(First{}(inputs...))>;
        using state = decltype(widest_from<first>(starts, inputs...));
        if constexpr (std::is_void_v<state>)
            return zeros<first>();
        else
            return step<true>(converted<state>(shaped_like<state>([&](int) { return starts(); })), starts, inputs...);
    }

    /// The state on this level. Without `MayStart`, the caller knows that it is not the first.
    template <bool MayStart, class State, class Starts, class... Inputs>
    [[gnu::always_inline]] static constexpr State step(State const& previous, [[maybe_unused]] Starts const& starts,
                                                       Inputs const&... inputs) {
        auto const next = [&] { return converted<State>(inlined(Next{}, previous, inputs...)); };
        if constexpr (MayStart)
            return either_piece(starts, [&] { return converted<State>(inlined(First{}, inputs...)); }, next);
        else
            return next();
    }
};

template <int Direction, class First, class Next, class Domain, int Arity>
inline constexpr piece_list<Domain::rank> pieces_of<scan_body<Direction, First, Next>, Domain, Arity>{
    2, piece_traces<this_source, Domain, Arity - 1, First, later_levels<First, Next>>, range_counts<1>::starts.along,
    Direction};

template <class First, class Domain, int Arity>
using traced_state = merged<symbol, typename tracer_for<First, Domain, Arity>::result>;

template <int Direction, class First, class Next, class Domain, std::size_t... N>
inline constexpr bool takes_probes<scan_body<Direction, First, Next>, Domain, std::index_sequence<0, N...>> = requires {
    requires tracer_for<First, Domain, sizeof...(N)>::compiles;
    Next{}(traced_state<First, Domain, sizeof...(N)>{}, repeated<probe<Domain>, N>{}...);
    Next{}(traced_state<First, Domain, sizeof...(N)>{}, repeated<probe<Domain>, N>{}...);
};

template <int Direction, class First, class Next, class Domain, std::size_t... N>
inline constexpr bool has_parameters<scan_body<Direction, First, Next>, Domain, std::index_sequence<0, N...>> =
    has_parameters_for<First, repeated<probe<Domain>, N>...>() &&
    has_parameters_for<Next, symbol, repeated<probe<Domain>, N>...>();

template <int Direction, class First, class Next, class Domain, int Arity>
struct written<scan_body<Direction, First, Next>, Domain, Arity> {
    using tracers =
        mp::mp_list<tracer_for<First, Domain, Arity - 1>, tracer_for<later_levels<First, Next>, Domain, Arity - 1>>;
};

template <int Direction, class First, class Next, class Roles>
struct given_roles<scan_body<Direction, First, Next>, Roles> {
    using type = scan_body<Direction, typename given_roles<First, mp::mp_rest<Roles>>::type,
                           typename given_roles<Next, mp::mp_rest<Roles>>::type>;
};

}  // namespace detail

template <class Dim>
constexpr detail::direction_along<Dim, 1> forward(Dim) {
    return {};
}

template <class Dim>
constexpr detail::direction_along<Dim, -1> backward(Dim) {
    return {};
}

/// `First` gives the state on the level where the scan starts, and `Next` on each later one, from the state before.
template <class Along, int Direction, class First, class Next>
constexpr auto scan(detail::direction_along<Along, Direction>, First, Next,
                    detail::call_site site = detail::call_site::here()) {
    using body =
        detail::scan_body<Direction, typename detail::unwrapped<First>::type, typename detail::unwrapped<Next>::type>;
    typename detail::unstaggered<Along>::type const along{};
    return detail::anchored_to<body, detail::mp::mp_list<Along>>(Direction > 0 ? first(along) : last(along), site);
}

}  // namespace isotach
