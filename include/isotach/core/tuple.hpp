// A deliberately weak tuple that is flat, trivially copyable and usable on a GPU.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <std::size_t N, class T>
struct leaf {
    T item;
};

template <class Indices, class... T>
struct leaves;

template <std::size_t... N, class... T>
struct leaves<std::index_sequence<N...>, T...> : leaf<N, T>... {
    constexpr leaves() = default;
    constexpr explicit leaves(std::nullptr_t, T const&... items) : leaf<N, T>{items}... {}

    /// Calls `function` with the items as its arguments.
    template <class Function>
    [[gnu::always_inline]] constexpr auto unpack(Function const& function) const {
        return function(this->leaf<N, T>::item...);
    }
};

template <std::size_t N, class T>
[[gnu::always_inline]] constexpr T& item(leaf<N, T>& from) {
    return from.item;
}

template <std::size_t N, class T>
[[gnu::always_inline]] constexpr T const& item(leaf<N, T> const& from) {
    return from.item;
}

}  // namespace detail

/// Several results of a stencil or a program. Structured bindings take it apart.
template <class... T>
struct tuple : detail::leaves<std::index_sequence_for<T...>, T...> {
    constexpr tuple() = default;
    constexpr tuple(T... items)
        requires(sizeof...(T) > 0)
        : detail::leaves<std::index_sequence_for<T...>, T...>(nullptr, items...) {}

    template <std::size_t N>
    constexpr auto& get() & {
        return detail::item<N>(*this);
    }
    template <std::size_t N>
    constexpr auto const& get() const& {
        return detail::item<N>(*this);
    }
    template <std::size_t N>
    constexpr auto&& get() && {
        return std::move(detail::item<N>(*this));
    }
};

template <class... T>
tuple(T...) -> tuple<T...>;

namespace detail {

template <class T>
inline constexpr bool is_tuple = false;
template <class... T>
inline constexpr bool is_tuple<tuple<T...>> = true;

}  // namespace detail
}  // namespace isotach

template <class... T>
struct std::tuple_size<isotach::tuple<T...>> : std::integral_constant<std::size_t, sizeof...(T)> {};

template <std::size_t N, class... T>
struct std::tuple_element<N, isotach::tuple<T...>> {
    using type = std::remove_reference_t<decltype(isotach::detail::item<N>(std::declval<isotach::tuple<T...>&>()))>;
};
