// An array of fields, as a kernel's body sees it. Its accessors differ in type, so an element is one that chooses among
// them at each read. Indices are constants once a body is inlined, and the choice then costs nothing.
#pragma once

#include <isotach/core/operation.hpp>
#include <isotach/core/structure.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The type that holds what several accessors give.
template <class First, class... Rest>
constexpr auto common_value() {
    if constexpr (mp::mp_same<First, Rest...>::value)
        return std::type_identity<First>{};
    else if constexpr (mp::mp_same<bool, element_of<First>, element_of<Rest>...>::value)
        return std::type_identity<value<bool, common_lanes<First, Rest...>>>{};
    else
        return std::type_identity<value<promoted<First, Rest...>, common_lanes<First, Rest...>>>{};
}

template <class... Accessors>
struct selected_accessor {
    int place;
    tuple<Accessors...> all;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts const&... shifts) const {
        using result = typename decltype(common_value<decltype(std::declval<Accessors>()(shifts...))...>())::type;
        return read<result, 0>(shifts...);
    }

private:
    template <class Result, int N, class... Shifts>
    [[gnu::always_inline]] constexpr Result read(Shifts const&... shifts) const {
        if constexpr (N + 1 < sizeof...(Accessors))
            if (place != N) return read<Result, N + 1>(shifts...);
        return item<N>(all)(shifts...);
    }
};

template <class First, class... Rest>
[[gnu::always_inline]] constexpr auto select_at([[maybe_unused]] int place, First const& first, Rest const&... rest) {
    if constexpr (sizeof...(Rest) == 0)
        return first;
    else if constexpr (mp::mp_same<First, Rest...>::value)
        return place == 0 ? first : select_at(place - 1, rest...);
    else
        return selected_accessor<First, Rest...>{place, {first, rest...}};
}

/// It has the members of `std::array` that a body needs.
template <class... T>
struct mixed_array : tuple<T...> {
    using tuple<T...>::tuple;

    static constexpr std::size_t size() { return sizeof...(T); }

    [[gnu::always_inline]] constexpr auto operator[](std::size_t place) const {
        return shaped_like<mp::mp_first<mixed_array>>(element_at_place{*this, static_cast<int>(place)});
    }

    struct iterator {
        mixed_array const* all;
        std::size_t place;

        [[gnu::always_inline]] constexpr auto operator*() const { return (*all)[place]; }
        constexpr void operator++() { ++place; }
        constexpr bool operator!=(iterator other) const { return place != other.place; }
    };

    constexpr iterator begin() const { return {this, 0}; }
    constexpr iterator end() const { return {this, size()}; }

private:
    struct element_at_place {
        mixed_array const& all;
        int place;

        template <int Component>
        [[gnu::always_inline]] constexpr auto operator()(std::integral_constant<int, Component>) const {
            return among<Component>(std::index_sequence_for<T...>{});
        }

        template <int Component, std::size_t... N>
        [[gnu::always_inline]] constexpr auto among(std::index_sequence<N...>) const {
            return select_at(place, component_in<Component>(detail::item<N>(all))...);
        }
    };
};

}  // namespace isotach::detail

template <class... T>
struct std::tuple_size<isotach::detail::mixed_array<T...>> : std::tuple_size<isotach::tuple<T...>> {};

template <std::size_t N, class... T>
struct std::tuple_element<N, isotach::detail::mixed_array<T...>> : std::tuple_element<N, isotach::tuple<T...>> {};
