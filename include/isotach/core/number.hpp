// The element types of fields, the types that arithmetic on them is done in, and conversions that cannot trap.
#pragma once

#include <isotach/core/requirements.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace isotach::detail {

template <class T>
concept number = std::is_arithmetic_v<T>;

template <class T>
concept real = std::is_floating_point_v<T>;

template <class T>
concept integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;

/// What a field can hold.
template <class T>
concept element = number<T> && sizeof(T) <= 8;

template <number T>
constexpr auto widen() {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, float>)
        return T{};
    else if constexpr (real<T>)
        return double{};
    else if constexpr (sizeof(T) < 4)
        return std::int32_t{};
    else if constexpr (sizeof(T) == 4)
        return std::conditional_t<std::is_signed_v<T>, std::int32_t, std::uint32_t>{};
    else
        return std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>{};
}

/// The type that an element has once it is read: narrow integers become `int`, as in C++.
template <class T>
using widened = decltype(widen<T>());

/// A float or a double whose bytes are all this is a quiet NaN.
inline constexpr unsigned char nan_byte = 0xff;

/// Whether every value of `From` is one of `To`.
template <class To, class From>
inline constexpr bool holds_all = (real<To> || !real<From>) && (std::is_signed_v<To> || !std::is_signed_v<From>) &&
                                  std::numeric_limits<To>::digits >= std::numeric_limits<From>::digits;

/// As `static_cast`, except that a real saturates on its way to an integer and NaN becomes 0, on every processor.
template <class To, class From>
constexpr To convert_number(From x) {
    if constexpr (real<From> && integer<To>) {
        constexpr To lowest = std::numeric_limits<To>::min();
        constexpr To highest = std::numeric_limits<To>::max();
        if (x <= static_cast<From>(lowest)) return lowest;
        if (x >= static_cast<From>(highest)) return highest;
        return x == x ? static_cast<To>(x) : To{};
    } else {
        return static_cast<To>(x);
    }
}

}  // namespace isotach::detail
