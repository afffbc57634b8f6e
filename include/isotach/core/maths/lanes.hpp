// What the inexact functions are made of. Their type `V` is a double or a vector of doubles. Everything here is exact
// or correctly rounded, so unless the compiler contracts a product and a sum, it is the same on any processor.
//
// A function is a class with three static members, of which the first two also take vectors:
//   covers(x...)        whether `usual` is right for these operands
//   usual<Real>(x...)   the result, without branches, and precise enough to be rounded to `Real`
//   rare(x...)          the result for all other operands
// All of it is inlined into callers that no two sources share.
#pragma once

#include <isotach/core/maths/ieee.hpp>
#include <isotach/core/simd.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace isotach::detail::maths {

using simd::bits, simd::every;

template <class Real>
inline constexpr bool is_single = std::is_same_v<Real, float>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double min_normal = std::numeric_limits<double>::min();
inline constexpr double greatest = std::numeric_limits<double>::max();

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t fraction_bits = (std::uint64_t{1} << 52) - 1;

/// Adding this to a number of size below 2^51 rounds it to an integer, which the sum's last bits then hold.
inline constexpr double rounder = 0x1.8p52;

template <class Bits>
[[gnu::always_inline]] constexpr auto from_bits(Bits x) {
    return __builtin_bit_cast(simd::vector<double, simd::width<Bits>>, x);
}

template <class V>
[[gnu::always_inline]] constexpr V magnitude(V x) {
    return simd::abs(x);
}

/// `x`, negated where the top bit of `flag` is set.
template <class V, class Bits>
[[gnu::always_inline]] constexpr V flipped(V x, Bits flag) {
    return from_bits(bits(x) ^ (flag & sign_bit));
}

template <class V>
[[gnu::always_inline]] constexpr V at_most(V x, double limit) {
    return x < limit ? x : every<V>(limit);
}

template <class V>
[[gnu::always_inline]] constexpr V nearest(V x) {
    return (x + rounder) - rounder;
}

/// For an integer from -1022 to 1023.
template <class V>
[[gnu::always_inline]] constexpr V two_to(V n) {
    return from_bits(bits(n + (rounder + 1023)) << 52);
}

template <class V>
[[gnu::always_inline]] constexpr auto between(V x, double lo, double hi) {
    return (lo <= x) & (x <= hi);
}

/// What `rounded` lacks of `a * b`. A fused multiply-add and Dekker's splitting both give it exactly, so either may
/// serve. They differ only on underflow, where callers do not depend on it, and on factors beyond 2^995.
template <class V>
[[gnu::always_inline]] constexpr V product_error(V a, V b, V rounded) {
    if constexpr (simd::has_fma)
        if (!std::is_constant_evaluated()) return simd::fma(a, b, -rounded);
    V const a_spread = simd::rounded_product(a, every<V>(0x1p27 + 1));
    V const b_spread = simd::rounded_product(b, every<V>(0x1p27 + 1));
    V const a_hi = a_spread - (a_spread - a);
    V const b_hi = b_spread - (b_spread - b);
    V const a_lo = a - a_hi;
    V const b_lo = b - b_hi;
    return (((a_hi * b_hi - rounded) + a_hi * b_lo) + a_lo * b_hi) + a_lo * b_lo;
}

/// Horner's rule on pairs of terms, which halves the chain of dependent operations.
template <class V, class... Higher>
[[gnu::always_inline]] constexpr V in_pairs(V x, V square, double c0, double c1, Higher... higher) {
    if constexpr (sizeof...(Higher) == 0)
        return c0 + c1 * x;
    else if constexpr (sizeof...(Higher) == 1)
        return (c0 + c1 * x) + square * (higher + ...);
    else
        return (c0 + c1 * x) + square * in_pairs(x, square, higher...);
}

/// The constant term comes first.
template <class V, class... Higher>
[[gnu::always_inline]] constexpr V polynomial(V x, double c0, Higher... higher) {
    return c0 + x * in_pairs(x, x * x, higher...);
}

}  // namespace isotach::detail::maths
