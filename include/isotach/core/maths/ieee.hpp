// The functions whose results IEEE 754 fixes: roundings, the square root and the remainder. They take a number or a
// vector of floats or doubles. Only g++ runs <cmath> at compile time, so each has a form for that too.
#pragma once

#include <isotach/core/simd.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace isotach::detail::maths {

/// The values are those of x86's instructions.
enum class rounding : std::uint8_t { down = 9, up = 10, toward_zero = 11 };

/// Adding a number whose last place is 1 leaves an integer.
template <rounding Direction, class V>
[[gnu::always_inline]] constexpr V rounded_by_adding(V x) {
    using T = simd::lane_type<V>;
    constexpr T whole = 1 / std::numeric_limits<T>::epsilon();
    V const size = simd::abs(x) < whole ? simd::abs(x) : V{};
    V const nearest = (size + whole) - whole;
    V const inner = simd::copysign(size < nearest ? nearest - 1 : nearest, x);
    V result = inner;
    if constexpr (Direction == rounding::down) result = x < inner ? inner - 1 : inner;
    if constexpr (Direction == rounding::up) result = inner < x ? inner + 1 : inner;
    return simd::abs(x) < whole ? result : x;
}

template <rounding Direction, class V>
[[gnu::always_inline]] constexpr V rounded(V x) {
    if constexpr (number<V>) {
        if (std::is_constant_evaluated()) return rounded_by_adding<Direction>(x);
        return Direction == rounding::down ? std::floor(x) : Direction == rounding::up ? std::ceil(x) : std::trunc(x);
    } else {
#if defined(ISOTACH_DETAIL_X86) && defined(__SSE4_1__)
        return x86::rounded<static_cast<int>(Direction)>(x);
#else
        return rounded_by_adding<Direction>(x);
#endif
    }
}

/// Halves go away from zero. Adding 0.5 itself would take the number just below it up to 1.
template <class V>
[[gnu::always_inline]] constexpr V round(V x) {
    using T = simd::lane_type<V>;
    constexpr T below_half = T{0.5} - std::numeric_limits<T>::epsilon() / 4;
    return rounded<rounding::toward_zero>(x + simd::copysign(simd::every<V>(below_half), x));
}

/// Digit by digit, in integers. No root lies half way between two doubles.
constexpr double constant_sqrt(double x) {
    if (x < 0) return std::numeric_limits<double>::quiet_NaN();
    if (x == 0 || !(x <= std::numeric_limits<double>::max())) return x;
    double scale = 1;
    while (x < 1) x *= 4, scale /= 2;
    while (x >= 4) x /= 4, scale *= 2;
    auto rest = static_cast<std::uint64_t>(x * 0x1p53);
    std::uint64_t root = 0;
    for (std::uint64_t digit = std::uint64_t{1} << 53; digit != 0; digit /= 2, rest *= 2)
        if (std::uint64_t const step = 2 * root + digit; step <= rest) rest -= step, root += digit;
    return static_cast<double>((root + 1) >> 1) * 0x1p-52 * scale;
}

template <class V>
[[gnu::always_inline]] constexpr V sqrt(V x) {
    if constexpr (number<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant_sqrt(x)) : std::sqrt(x);
    } else {
#if defined(ISOTACH_DETAIL_X86)
        return x86::sqrt(x);
#elif defined(ISOTACH_DETAIL_NEON)
        constexpr bool single = sizeof(x[0]) == 4;
        if constexpr (single) asm("fsqrt %0.4s, %0.4s" : "+w"(x));
        if constexpr (!single) asm("fsqrt %0.2d, %0.2d" : "+w"(x));
        return x;
#else
        for (int n = 0; n < simd::width<V>; ++n) x[n] = std::sqrt(x[n]);
        return x;
#endif
    }
}

/// Long division, whose every subtraction is exact.
constexpr double constant_fmod(double x, double y) {
    double rest = simd::abs(x);
    double const divisor = simd::abs(y);
    if (!(rest <= std::numeric_limits<double>::max() && divisor > 0)) return std::numeric_limits<double>::quiet_NaN();
    if (rest < divisor) return x;
    double step = divisor;
    while (step <= rest - step) step *= 2;
    for (;; step /= 2) {
        if (step <= rest) rest -= step;
        if (step == divisor) return simd::copysign(rest, x);
    }
}

template <class V>
[[gnu::always_inline]] constexpr V fmod(V x, V y) {
    if constexpr (number<V>) {
        return std::is_constant_evaluated() ? static_cast<V>(constant_fmod(x, y)) : std::fmod(x, y);
    } else {
        for (int n = 0; n < simd::width<V>; ++n) x[n] = std::fmod(x[n], y[n]);
        return x;
    }
}

}  // namespace isotach::detail::maths
