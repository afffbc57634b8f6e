// The operations that a reduction or a prefix can apply. These only name one; kernel/reducers.hpp computes them.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/number.hpp>
#include <isotach/core/structure.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach {
namespace detail {

enum class op_kind : std::uint8_t { sum, exact_sum, min, max, argmin, argmax, any, all };

struct no_initial {};

template <op_kind Kind, class Initial = no_initial>
struct built_in_op {
    static constexpr int width = 1;  // The program's results that it takes.
    Initial initial;

    /// The same operation, starting from `start` and in its type.
    template <element T>
        requires(Kind <= op_kind::max)
    constexpr built_in_op<Kind, widened<T>> from(T start) const {
        return {start};
    }
};

template <auto const& Combine, class State>
struct users_op {
    static constexpr int width = component_count<State>;
    State initial;
};

template <class T>
inline constexpr bool is_op = false;
template <op_kind Kind, class Initial>
inline constexpr bool is_op<built_in_op<Kind, Initial>> = true;
template <auto const& Combine, class State>
inline constexpr bool is_op<users_op<Combine, State>> = true;

template <class T>
inline constexpr bool is_op_list = is_op<T>;
template <class... T>
inline constexpr bool is_op_list<tuple<T...>> = sizeof...(T) > 0 && (is_op<T> && ...);

template <class T>
inline constexpr bool is_numbers = element<T>;
template <class... T>
inline constexpr bool is_numbers<tuple<T...>> = sizeof...(T) > 0 && (element<T> && ...);

/// A point of a domain, or none.
template <class... Dims>
struct location {
    point<sizeof...(Dims)> at;
    bool found;

    constexpr explicit operator bool() const { return found; }

    template <class Dim>
    constexpr index operator[](Dim) const {
        static_assert(axis_of<Dim, Dims...> >= 0, "isotach: the reduction's domain does not have that dimension");
        return at[axis_of<Dim, Dims...>];
    }
};

}  // namespace detail

namespace op {

inline constexpr detail::built_in_op<detail::op_kind::sum> sum{};
inline constexpr detail::built_in_op<detail::op_kind::exact_sum> exact_sum{};
inline constexpr detail::built_in_op<detail::op_kind::min> min{};
inline constexpr detail::built_in_op<detail::op_kind::max> max{};
inline constexpr detail::built_in_op<detail::op_kind::argmin> argmin{};
inline constexpr detail::built_in_op<detail::op_kind::argmax> argmax{};
inline constexpr detail::built_in_op<detail::op_kind::any> any{};
inline constexpr detail::built_in_op<detail::op_kind::all> all{};

/// `Combine(a, b)` is associative, and takes and returns the type of `initial`.
template <auto const& Combine, class State>
constexpr detail::users_op<Combine, State> fold(State initial) {
    static_assert(detail::is_numbers<State>,
                  "isotach: a fold's initial value is a number or an isotach::tuple of numbers");
    return {initial};
}

}  // namespace op
}  // namespace isotach
