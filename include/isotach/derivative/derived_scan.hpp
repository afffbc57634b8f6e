// A scan whose pieces a pass has written. Each gets the stage's inputs, and then the state on the level before.
#pragma once

#include <isotach/derivative/stage_form.hpp>
#include <isotach/transform/replay.hpp>

#include <utility>

namespace isotach::detail {

/// The body of the pieces from `First` on, which takes only their conditions.
template <int First, class Ranges, class Pieces, int... N>
auto later_pieces(int_list<N...>) {
    if constexpr (sizeof...(N) == 0)
        return mp::mp_back<Pieces>{};
    else
        return choice<range_counts<Ranges::starts[First + N + 1] - Ranges::starts[First + N]...>,
                      type_at<Pieces, First + N>..., mp::mp_back<Pieces>>{};
}

/// `Ranges` are the conditions of the `Pieces`, and `Typing::state<Accessors...>` is a tuple of values. A tangent has
/// the conditions of its scan, where the first half of the pieces start it. An adjoint `HasOwnStart`: a further
/// condition, which comes first, and where its state is 0.
template <int Direction, bool HasOwnStart, class Ranges, class Typing, class... Pieces>
struct derived_scan {
    using is_scan = void;
    using piece_ranges = Ranges;
    static constexpr int count = sizeof...(Pieces);
    static constexpr auto starts = Ranges::starts + Ranges::starts.all(int{HasOwnStart});

    static constexpr bool holds(int piece, int condition) {
        return piece + 1 < count && condition >= starts[piece] && condition < starts[piece + 1];
    }

    /// Gives the type of the state, and the trace.
    template <class Starts, class... Accessors, class State = typename Typing::template state<Starts, Accessors...>>
    constexpr State operator()(Starts const& start, Accessors const&... all) const {
        return step<true>(converted<State>(shaped_like<State>([&](int) { return start(); })), start, all...);
    }

    template <bool MayStart, class State, class... Accessors>
    [[gnu::always_inline]] static constexpr State step(State previous, Accessors const&... all) {
        tuple<Accessors const*...> const each(&all...);
        if constexpr (HasOwnStart && MayStart)
            previous = either_piece(*item<0>(each), [] { return zeros<State>(); }, [&] { return previous; });
        constexpr int first = HasOwnStart || MayStart ? 0 : count / 2;
        constexpr int skipped = starts[first];
        return take<first, skipped>(previous, each, first_ints<int{sizeof...(Accessors)} - skipped>{},
                                    each_component<State>{});
    }

private:
    template <int First, int Skipped, class State, class Accessors, int... In, int... N>
    [[gnu::always_inline]] static constexpr State take(State const& previous, Accessors const& all, int_list<In...>,
                                                       int_list<N...>) {
        using body = decltype(later_pieces<First, Ranges, mp::mp_list<Pieces...>>(first_ints<count - 1 - First>{}));
        return converted<State>(
            inlined(body{}, *item<Skipped + In>(all)..., held_value<component_type<State, N>>{item<N>(previous)}...));
    }
};

template <int Direction, bool HasOwnStart, class Ranges, class Typing, class... Pieces>
inline constexpr bool is_library_body<derived_scan<Direction, HasOwnStart, Ranges, Typing, Pieces...>> =
    (is_library_body<Pieces> && ...);

/// A piece, for its trace.
template <class Piece, class States>
struct without_state;

template <class Piece, int... N>
struct without_state<Piece, int_list<N...>> {
    template <class... Probes>
    constexpr auto operator()(Probes const&... inputs) const {
        return Piece{}(inputs..., repeated<held_value<symbol>, N>{}...);
    }
};

template <int Direction, bool HasOwnStart, class Ranges, class Typing, class... Pieces, class Domain, int Arity>
inline constexpr piece_list<Domain::rank>
    pieces_of<derived_scan<Direction, HasOwnStart, Ranges, Typing, Pieces...>, Domain, Arity>{
        sizeof...(Pieces),
        piece_traces<this_source, Domain, Arity - int{HasOwnStart} - Ranges::size(),
                     without_state<Pieces, first_ints<Typing::size>>...>,
        derived_scan<Direction, HasOwnStart, Ranges, Typing, Pieces...>::starts.along, Direction};

}  // namespace isotach::detail
