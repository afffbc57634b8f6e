// Structures: tuples, arrays and bundles, nested in any way. Their components are the leaves, in order, and anything
// that is no structure is its own one component. The library works on components, and gives them back their structure.
#pragma once

#include <isotach/core/tuple.hpp>
#include <isotach/core/type_at.hpp>

#include <boost/mp11/algorithm.hpp>

#include <array>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

namespace mp = boost::mp11;

/// A struct with one of the macros of core/bundle.hpp.
template <class T>
concept bundle = requires { T::isotach_names(); };

/// An array whose elements have one structure but differ in type. It is defined in language/accessor_array.hpp.
template <class... T>
struct mixed_array;

/// `parts` lists the types of the members, `part<N>(whole)` is one of them, and `with` has others in their place.
template <class T>
struct structure {};

template <class... T>
struct structure<tuple<T...>> {
    using parts = mp::mp_list<T...>;
    template <class... Other>
    using with = tuple<Other...>;

    template <int N, class Whole>
    [[gnu::always_inline]] static constexpr auto& part(Whole& whole) {
        return item<N>(whole);
    }
};

template <class First, class... Rest>
struct array_of {
    using type = std::conditional_t<mp::mp_same<First, Rest...>::value, std::array<First, 1 + sizeof...(Rest)>,
                                    mixed_array<First, Rest...>>;
};

template <class T, std::size_t Size>
struct array_structure {
    using parts = mp::mp_repeat_c<mp::mp_list<T>, Size>;
    template <class... Other>
    using with = typename array_of<Other...>::type;

    template <int N, class Whole>
    [[gnu::always_inline]] static constexpr auto& part(Whole& whole) {
        return whole[N];
    }
};

template <class T, std::size_t Size>
struct structure<std::array<T, Size>> : array_structure<T, Size> {};
template <class T, std::size_t Size>
struct structure<T[Size]> : array_structure<T, Size> {};

template <class... T>
struct structure<mixed_array<T...>> : structure<tuple<T...>> {
    template <class... Other>
    using with = typename array_of<Other...>::type;
};

template <auto... Members>
struct member_list {};

template <class T, class Owner>
std::type_identity<T> type_behind(T Owner::*);

template <bundle T, class Members = decltype(T::template isotach_members<T>())>
struct bundle_structure;

template <class T, auto... Members>
struct bundle_structure<T, member_list<Members...>> {
    using pointers = mp::mp_list<std::integral_constant<decltype(Members), Members>...>;
    using parts = mp::mp_list<typename decltype(type_behind(Members))::type...>;
    template <class... Other>
    using with = typename T::template isotach_with<Other...>::type;

    template <int N, class Whole>
    [[gnu::always_inline]] static constexpr auto& part(Whole& whole) {
        constexpr auto member = type_at<pointers, N>::value;
        return whole.*member;
    }
};

template <bundle T>
struct structure<T> : bundle_structure<T> {};

template <class T>
using structure_of = structure<std::remove_cvref_t<T>>;

template <class T>
concept structured = requires { typename structure_of<T>::parts; };

template <class T>
using parts_of = typename structure_of<T>::parts;

template <class T>
inline constexpr int component_count = 1;

/// The first component of each part, and then their number.
template <class Parts>
struct part_starts;

template <class... Parts>
struct part_starts<mp::mp_list<Parts...>> {
    int of[sizeof...(Parts) + 1]{0, component_count<Parts>...};

    constexpr part_starts() {
        for (std::size_t n = 0; n != sizeof...(Parts); ++n) of[n + 1] += of[n];
    }
    constexpr int total() const { return of[sizeof...(Parts)]; }

    constexpr int part_holding(int component) const {
        int part = component < int{sizeof...(Parts)} && of[component] == component ? component : 0;
        while (of[part + 1] <= component) ++part;
        return part;
    }
};

template <class Parts>
inline constexpr part_starts<Parts> starts_of{};

template <structured T>
inline constexpr int component_count<T> = starts_of<parts_of<T>>.total();

template <int N, class T>
[[gnu::always_inline]] constexpr auto& component_in(T& whole) {
    if constexpr (structured<T>) {
        constexpr int part = starts_of<parts_of<T>>.part_holding(N);
        constexpr int within = N - starts_of<parts_of<T>>.of[part];
        return component_in<within>(structure_of<T>::template part<part>(whole));
    } else {
        return whole;
    }
}

template <int N, class T>
[[gnu::always_inline]] constexpr auto component(T const& whole) {
    return component_in<N>(whole);
}

template <class T>
struct components {
    using list = mp::mp_list<T>;
};

/// The types of the components.
template <class T>
using components_of = typename components<std::remove_cvref_t<T>>::list;

template <structured T>
struct components<T> {
    using list = mp::mp_apply<mp::mp_append, mp::mp_transform<components_of, parts_of<T>>>;
};

template <class T, std::size_t N>
using component_type = type_at<components_of<T>, N>;

template <class T>
using each_component = std::make_integer_sequence<int, component_count<T>>;

template <class Shape, int First = 0, class Make>
[[gnu::always_inline]] constexpr auto shaped_like(Make const& make);

template <class Shape, int First, class Make, class... Parts, int... Start>
[[gnu::always_inline]] constexpr auto shaped_parts(Make const& make, mp::mp_list<Parts...>,
                                                   std::integer_sequence<int, Start...>) {
    using made = typename structure_of<Shape>::template with<decltype(shaped_like<Parts, First + Start>(make))...>;
    return made{shaped_like<Parts, First + Start>(make)...};
}

template <class Parts, std::size_t... N>
auto start_numbers(std::index_sequence<N...>) -> std::integer_sequence<int, starts_of<Parts>.of[N]...>;

template <class Parts>
using starts_in = decltype(start_numbers<Parts>(std::make_index_sequence<mp::mp_size<Parts>::value>{}));

/// Calls `make` with each component's number, counted from `First`, and gives the results the structure of `Shape`.
template <class Shape, int First, class Make>
[[gnu::always_inline]] constexpr auto shaped_like(Make const& make) {
    if constexpr (structured<Shape>)
        return shaped_parts<Shape, First>(make, parts_of<Shape>{}, starts_in<parts_of<Shape>>{});
    else
        return make(std::integral_constant<int, First>{});
}

/// A bundle or an array: what can be one argument.
template <class T>
concept compound = structured<T> && !is_tuple<std::remove_cvref_t<T>>;

template <int N, class... T>
[[gnu::always_inline]] constexpr auto& component_among(tuple<T*...> const& wholes) {
    constexpr int part = starts_of<mp::mp_list<T...>>.part_holding(N);
    constexpr int within = N - starts_of<mp::mp_list<T...>>.of[part];
    return component_in<within>(*item<part>(wholes));
}

template <class... T, int... N>
[[gnu::always_inline]] constexpr auto component_pointers([[maybe_unused]] tuple<T*...> const& wholes,
                                                         std::integer_sequence<int, N...>) {
    return tuple<decltype(&component_among<N>(wholes))...>(&component_among<N>(wholes)...);
}

/// Pointers to the components of several objects.
template <class... T>
[[gnu::always_inline]] constexpr auto component_pointers(tuple<T*...> const& wholes) {
    return component_pointers(wholes, std::make_integer_sequence<int, starts_of<mp::mp_list<T...>>.total()>{});
}

/// Whether all hold. Unlike a fold, it takes any number of them under clang.
template <bool... Holds>
inline constexpr bool all_hold =
    std::is_same_v<std::integer_sequence<bool, true, Holds...>, std::integer_sequence<bool, Holds..., true>>;
template <bool... Holds>
inline constexpr bool any_holds = !all_hold<!Holds...>;

template <class Visit, int... N>
[[gnu::always_inline]] constexpr void for_each_number(std::integer_sequence<int, N...>, Visit const& visit) {
    [[maybe_unused]] int const in_order[] = {(visit(std::integral_constant<int, N>{}), 0)..., 0};
}

}  // namespace isotach::detail
