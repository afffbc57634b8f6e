// Named dimensions, and the two things made from one: an index range and an offset.
#pragma once

#include <isotach/core/error.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach {

using index = std::int64_t;

namespace detail {

/// Bounds stay within this, so that sizes and halos never overflow an `index`.
inline constexpr index largest_index = index{1} << 60;

template <class Dim>
struct range {
    index lo, hi;
};

/// Anything that C++ would turn into an `int`, though only integers are taken.
template <class T>
concept offset_like = std::is_convertible_v<T, int>;

/// It does not depend on the offset's type, so that a mistake is reported once.
template <bool IsInteger>
constexpr bool require_whole_offset() {
    static_assert(IsInteger,
                  "isotach: an offset or a slot is an integer; on a staggered grid, face n lies below cell n, so write "
                  "u(i + 1) - u(); for an offset that data decides, use isotach::bounded");
    return true;
}

/// In a trace, an offset that is too large stays so and is refused, where a conversion could wrap it round to zero.
template <offset_like N>
[[gnu::always_inline]] constexpr int as_offset(N given) {
    static_assert(require_whole_offset<std::is_integral_v<decltype(+given)>>());
    if constexpr (sizeof(+given) <= sizeof(int)) {
        return static_cast<int>(given);
    } else {
        auto const n = static_cast<std::int64_t>(given);
        constexpr int far = 1 << 28;
        return static_cast<int>(!std::is_constant_evaluated() ? n : n < -far ? -far : n > far ? far : n);
    }
}

/// A bound or a width. A real serves only if it is a whole number, as 1e6 is.
struct whole_index {
    index number;

    template <offset_like N>
    constexpr whole_index(N given, [[maybe_unused]] call_site site = call_site::here()) : number(0) {
        if constexpr (!std::is_integral_v<decltype(+given)>)
            if (!(given > -0x1p63 && given < 0x1p63) || static_cast<N>(static_cast<index>(given)) != given)
                refuse(site, "a bound or a width must be a whole number; found %.17g", static_cast<double>(given));
        number = static_cast<index>(given);
    }

    constexpr operator index() const { return number; }
};

/// What `i + 1` makes.
template <class Dim>
struct shift {
    using dimension_type = Dim;
    int distance;
};

template <char... Letters>
struct dim {
    using dimension_type = dim;
    static constexpr char name[] = {Letters..., '\0'};
    static constexpr int distance = 0;

    static constexpr detail::range<dim> range(whole_index lo, whole_index hi, call_site site = call_site::here()) {
        if (lo < -largest_index || lo > largest_index || hi < -largest_index || hi > largest_index)
            refuse(site, "the bounds of %s must lie within 2^60 of zero; found [%lld, %lld)", name,
                   static_cast<long long>(lo), static_cast<long long>(hi));
        return {lo, hi};
    }
};

template <class T>
inline constexpr bool is_dimension = false;
template <char... Letters>
inline constexpr bool is_dimension<dim<Letters...>> = true;

template <class T>
inline constexpr bool is_shift = is_dimension<T>;
template <class Dim>
inline constexpr bool is_shift<shift<Dim>> = true;

template <class Start, offset_like N>
    requires is_shift<Start>
[[gnu::always_inline]] constexpr shift<typename Start::dimension_type> operator+(Start start, N n) {
    return {start.distance + as_offset(n)};
}

template <class Start, offset_like N>
    requires is_shift<Start>
[[gnu::always_inline]] constexpr shift<typename Start::dimension_type> operator-(Start start, N n) {
    return {start.distance - as_offset(n)};
}

/// Whether it is an axis of one point that the library adds, so that loops always have two axes.
template <class Dim>
inline constexpr bool is_filler = std::is_same_v<Dim, dim<'\1'>> || std::is_same_v<Dim, dim<'\2'>>;

/// An axis of one of the library's own loops, which the limit on dimensions leaves out.
template <char Number>
using loop_counter = dim<'\3', Number>;

template <class Dim>
inline constexpr bool is_loop_counter = false;
template <char Number>
inline constexpr bool is_loop_counter<loop_counter<Number>> = true;

/// Whether `Axis` stands for `Dim` among others; see core/mesh_axis.hpp.
template <class Dim, class Axis>
inline constexpr bool lies_on = false;

/// A string as a template argument. It holds words, because nvcc cannot spell an array in a kernel's host stub.
struct dimension_name {
    std::uint64_t first = 0, second = 0, third = 0, fourth = 0;

    constexpr dimension_name(std::uint64_t a, std::uint64_t b, std::uint64_t c, std::uint64_t d)
        : first(a), second(b), third(c), fourth(d) {}

    template <std::size_t Size>
    constexpr dimension_name(char const (&text)[Size]) {
        static_assert(Size > 1 && Size <= 33, "isotach: a dimension's name has 1 to 32 characters");
        std::uint64_t* const words[] = {&first, &second, &third, &fourth};
        for (std::size_t n = 0; n + 1 < Size; ++n)
            *words[n / 8] |= std::uint64_t{static_cast<unsigned char>(text[n])} << (n % 8 * 8);
    }

    constexpr char operator[](std::size_t n) const {
        std::uint64_t const words[] = {first, second, third, fourth, 0};
        return static_cast<char>(words[n / 8] >> (n % 8 * 8));
    }

    constexpr std::size_t size() const {
        std::size_t n = 0;
        while ((*this)[n] != '\0') ++n;
        return n;
    }
};

template <dimension_name Name, std::size_t... N>
constexpr auto spell(std::index_sequence<N...>) {
    return dim<Name[N]...>{};
}

}  // namespace detail

/// `inline constexpr isotach::dimension<"tracer"> tracer;` declares a dimension.
template <detail::dimension_name Name>
using dimension = decltype(detail::spell<Name>(std::make_index_sequence<Name.size()>{}));

namespace dims {
inline constexpr detail::dim<'i'> i;
inline constexpr detail::dim<'j'> j;
inline constexpr detail::dim<'k'> k;
inline constexpr detail::dim<'c', 'e', 'l', 'l'> cell;
inline constexpr detail::dim<'e', 'd', 'g', 'e'> edge;
inline constexpr detail::dim<'v', 'e', 'r', 't', 'e', 'x'> vertex;
inline constexpr detail::dim<'s', 'l', 'o', 't'> slot;
}  // namespace dims

}  // namespace isotach
