// Applying a step of a program several times.
#pragma once

#include <isotach/core/limits.hpp>
#include <isotach/core/tuple.hpp>
#include <isotach/language/stencil.hpp>

#include <type_traits>

namespace isotach {
namespace detail {

template <class Step, class State>
inline constexpr bool takes_components = false;
template <class Step, class... T>
inline constexpr bool takes_components<Step, tuple<T...>> = takes<Step, T...>();

template <class Step, class State>
constexpr auto advance(Step const& step, State const& state) {
    if constexpr (takes_components<Step, State>)
        return state.unpack(step);
    else
        return step(state);
}

}  // namespace detail

/// `step` applied `Count` times. Several states go in as its arguments, and come out as a tuple.
template <int Count, class Step, class State, class... More>
constexpr auto repeat(Step step, State state, More... more) {
    static_assert(Count >= 0, "isotach: repeat<N> needs N >= 0");
    static_assert(Count <= detail::max_stages,
                  "isotach: a program has at most 256 stages, so repeat<N> needs N <= 256; loop over runs instead");
    if constexpr (sizeof...(More) > 0) {
        return repeat<Count <= detail::max_stages ? Count : 0>(step, tuple<State, More...>(state, more...));
    } else if constexpr (Count <= 0 || Count > detail::max_stages) {
        return state;
    } else if constexpr (std::is_same_v<decltype(detail::advance(step, state)), State>) {
        for (int n = 0; n < Count; ++n) state = detail::advance(step, state);
        return state;
    } else {
        // The state started as something else than a stage's result, such as a number.
        return repeat<Count - 1>(step, detail::advance(step, state));
    }
}

}  // namespace isotach
