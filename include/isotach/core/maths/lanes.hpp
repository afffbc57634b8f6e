// What the reproducible functions are made of. Their type `V` is a double, or the compiler's vector of doubles, on
// which `?:` chooses lane by lane. Everything here is exact or correctly rounded, so it is the same on any processor.
//
// A function is a class with three static members, of which the first two also take vectors:
//   covers(x...)        whether `usual` is right for these operands; it takes xsimd's batches, not bare vectors
//   usual<Real>(x...)   the result, without branches, and precise enough to be rounded to `Real`
//   rare(x...)          the result for all other operands
// All of it is inlined into callers that no two instruction sets share.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#include <immintrin.h>
#endif

// g++ announces each of these separately, and clang++ only the first two.
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__)
#error "isotach: -ffast-math, -Ofast and their parts change results; leave them out, or link isotach::isotach"
#endif
#if __FLT_EVAL_METHOD__ == 2 || __FLT_EVAL_METHOD__ == -1
#error "isotach: x87 arithmetic changes results; add -msse2 -mfpmath=sse, or link isotach::isotach"
#endif

namespace isotach::detail::maths {

static_assert(sizeof(1.0) == sizeof(double), "isotach: -fsingle-precision-constant changes results; leave it out");

using std::fabs;

template <class Real>
inline constexpr bool is_single = std::is_same_v<Real, float>;

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double least_normal = std::numeric_limits<double>::min();
inline constexpr double greatest = std::numeric_limits<double>::max();

inline constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;
inline constexpr std::uint64_t fraction_bits = (std::uint64_t{1} << 52) - 1;

/// Adding this to a number of size below 2^51 rounds it to an integer, which the sum's last bits then hold.
inline constexpr double rounder = 0x1.8p52;

template <class T, int Bytes>
struct vector_of {
    typedef T type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): g++ drops it from an alias.
};

template <class T>
struct vector_of<T, sizeof(double)> : std::type_identity<T> {};

template <class V>
[[gnu::always_inline]] constexpr V every(double x) {
    return x - V{};
}

template <class V>
[[gnu::always_inline]] constexpr auto bits(V x) {
    return __builtin_bit_cast(typename vector_of<std::uint64_t, sizeof(V)>::type, x);
}

template <class Bits>
[[gnu::always_inline]] constexpr auto from_bits(Bits x) {
    return __builtin_bit_cast(typename vector_of<double, sizeof(Bits)>::type, x);
}

template <class V>
[[gnu::always_inline]] constexpr V magnitude(V x) {
    return from_bits(bits(x) & ~sign_bit);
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

template <class Batch>
[[gnu::always_inline]] constexpr auto between(Batch x, double lo, double hi) {
    return Batch(lo) <= x && x <= Batch(hi);
}

template <class V>
[[gnu::always_inline]] constexpr V square_root(V x) {
    if constexpr (std::is_same_v<V, double>) {
        return std::sqrt(x);
#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
    } else if constexpr (sizeof(V) == 16) {
        return _mm_sqrt_pd(x);
    } else if constexpr (sizeof(V) == 32) {
        return _mm256_sqrt_pd(x);
    } else if constexpr (sizeof(V) == 64) {
        return _mm512_maskz_sqrt_pd(0xff, x);  // g++ 12.2 warns about the placeholder in the version without a mask.
#endif
    } else {
        for (unsigned n = 0; n < sizeof(V) / sizeof(double); ++n) x[n] = std::sqrt(x[n]);
        return x;
    }
}

/// The rounding error of `a * b`. A fused multiply-add and Dekker's splitting both give it exactly, so either may
/// serve. They differ only on underflow, where callers do not depend on it, and on factors beyond 2^995.
template <class V>
[[gnu::always_inline]] constexpr V product_error(V a, V b) {
    V const rounded = a * b;
#if defined(__FMA__) || defined(__FP_FAST_FMA) || defined(__CUDA_ARCH__)
    if constexpr (std::is_same_v<V, double>) return std::fma(a, b, -rounded);
#endif
#if defined(__FMA__) && !defined(__CUDA_ARCH__)
    if constexpr (sizeof(V) == 16) return _mm_fmsub_pd(a, b, rounded);
    if constexpr (sizeof(V) == 32) return _mm256_fmsub_pd(a, b, rounded);
    if constexpr (sizeof(V) == 64) return _mm512_fmsub_pd(a, b, rounded);
#endif
    V const a_spread = a * (0x1p27 + 1);
    V const b_spread = b * (0x1p27 + 1);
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

/// The constant term comes first. Nothing is fused, which would be slow on a processor without the instruction.
template <class V, class... Higher>
[[gnu::always_inline]] constexpr V polynomial(V x, double c0, Higher... higher) {
    return c0 + x * in_pairs(x, x * x, higher...);
}

}  // namespace isotach::detail::maths
