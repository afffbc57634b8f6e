// The bodies of the stages that an adjoint needs beside its derived ones: copies, shifts, masks and a running sum.
#pragma once

#include <isotach/language/piecewise.hpp>

#include <bit>
#include <type_traits>

namespace isotach::detail {

/// Its inputs, as they are.
struct passed_on {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        return tuple<decltype(inputs())...>(inputs()...);
    }
};

/// The `Count` inputs from `First` on, `By` points along `Dim`.
template <int First, int Count, class Dim, int By>
struct taken_from {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        tuple<Accessors const*...> const all(&inputs...);
        return shaped_like<mp::mp_repeat_c<tuple<int>, Count>>(
            [&](auto n) { return (*item<First + n>(all))(Dim{} + By); });
    }
};

template <int Results>
struct all_zero {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&...) const {
        return mp::mp_repeat_c<tuple<int>, Results>{};
    }
};

template <int Results>
inline constexpr bool is_library_body<all_zero<Results>> = true;

/// `Body` within a range along each of `Axes`, and 0 elsewhere. Beyond them it is not computed, so no NaN leaks.
template <class Body, int Results, axis_set Axes>
using masked = std::conditional_t<Axes == 0, Body, choice<range_counts<std::popcount(Axes)>, Body, all_zero<Results>>>;

struct running_sum {
    template <class State, class Accessor>
    [[gnu::always_inline]] constexpr auto operator()(State const& previous, Accessor const& term) const {
        return tuple{item<0>(previous) + term()};
    }
};

}  // namespace isotach::detail
