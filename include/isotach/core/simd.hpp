// The compilers' vector types, and the operations on them that have no operator. Each also takes a single number, and
// is exact or correctly rounded. All are inlined, so that no two instruction sets share their code.
#pragma once

#include <isotach/core/number.hpp>
#include <isotach/core/x86.hpp>

#include <cmath>
#include <cstdint>
#include <type_traits>
#include <utility>

#if defined(__aarch64__) && !defined(__CUDA_ARCH__)
#define ISOTACH_DETAIL_NEON
#endif

namespace isotach::detail::simd {

#if defined(__AVX512F__)
constexpr int register_bytes = 64;
#elif defined(__AVX__)
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

template <class T, int Width>
struct vector_type {
    // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from an alias.
    typedef T type __attribute__((vector_size(sizeof(T) * Width)));
};

template <class T>
struct vector_type<T, 1> : std::type_identity<T> {};

/// Operators work lane by lane. A comparison gives a mask, whose lanes are 0 or -1, and `?:` chooses by one.
template <class T, int Width>
using vector = typename vector_type<T, Width>::type;

template <class V>
constexpr auto first_lane(V x) {
    if constexpr (number<V>)
        return x;
    else
        return x[0];
}

template <class V>
using lane_type = decltype(first_lane(std::declval<V>()));

template <class V>
inline constexpr int width = int{sizeof(V)} / int{sizeof(lane_type<V>)};

template <class V>
using word = std::conditional_t<sizeof(lane_type<V>) == 8, std::uint64_t, std::uint32_t>;

template <class V>
using mask = vector<std::make_signed_t<word<V>>, width<V>>;

template <class V>
[[gnu::always_inline]] constexpr V every(lane_type<V> x) {
    return x - V{};
}

template <class V>
[[gnu::always_inline]] inline V load(lane_type<V> const* from) {
    V result;
    __builtin_memcpy(&result, from, sizeof result);
    return result;
}

template <class V>
[[gnu::always_inline]] inline void store(lane_type<V>* to, V from) {
    __builtin_memcpy(to, &from, sizeof from);
}

template <class V>
[[gnu::always_inline]] constexpr auto bits(V x) {
    return __builtin_bit_cast(vector<word<V>, width<V>>, x);
}

/// Whether a comparison holds in every lane.
template <class Mask>
[[gnu::always_inline]] constexpr bool all(Mask holds) {
    if constexpr (number<Mask>) {
        return holds;
#ifdef ISOTACH_DETAIL_X86
    } else if constexpr (sizeof(Mask) >= 16 && sizeof(Mask) <= register_bytes) {
        return x86::all(holds);
#endif
    } else {
        auto common = holds[0];
        for (int n = 1; n < width<Mask>; ++n) common &= holds[n];
        return common != 0;
    }
}

template <class V>
[[gnu::always_inline]] constexpr V copysign(V size, V sign) {
    constexpr word<V> top = word<V>{1} << (8 * sizeof(word<V>) - 1);
    return __builtin_bit_cast(V, (bits(size) & ~top) | (bits(sign) & top));
}

template <class V>
[[gnu::always_inline]] constexpr V abs(V x) {
    if constexpr (number<V>)
        if (!std::is_constant_evaluated()) return std::fabs(x);
    return simd::copysign(x, V{});
}

/// `a` where it is the less, or with `Greatest` the greater, and else `b`.
template <bool Greatest, class V>
[[gnu::always_inline]] constexpr V extremum(V a, V b) {
#ifdef ISOTACH_DETAIL_X86_EXTREMUM
    if constexpr (sizeof(V) == 64) return x86::extremum<Greatest>(a, b);
#endif
    return (Greatest ? b < a : a < b) ? a : b;
}

/// The same value, which the compiler can no longer fuse with the addition that takes it.
template <class V>
[[gnu::always_inline]] inline V hidden(V x) {
#if defined(ISOTACH_DETAIL_X86)
    asm("" : "+v"(x));
#elif defined(ISOTACH_DETAIL_NEON)
    asm("" : "+w"(x));
#else
    asm("" : "+m"(x));
#endif
    return x;
}

/// `a * b` in doubles, rounded whatever the compiler's rules for contraction.
template <class V>
[[gnu::always_inline]] constexpr V rounded_product(V a, V b) {
    if (std::is_constant_evaluated()) return a * b;
#ifdef __CUDA_ARCH__
    return __dmul_rn(a, b);
#else
    return hidden(a * b);
#endif
}

#if defined(__FMA__) || defined(__CUDA_ARCH__) || defined(ISOTACH_DETAIL_NEON)
constexpr bool has_fma = true;
#else
constexpr bool has_fma = false;
#endif

/// `a * b + c` in doubles, rounded once. It needs `has_fma`.
template <class V>
[[gnu::always_inline]] constexpr V fma(V a, V b, V c) {
    if constexpr (number<V>) {
        return std::fma(a, b, c);
#ifdef ISOTACH_DETAIL_X86
    } else if constexpr (sizeof(V) <= register_bytes) {
        return x86::fma(a, b, c);
#endif
    } else {
        for (int n = 0; n < width<V>; ++n) c[n] = std::fma(a[n], b[n], c[n]);
        return c;
    }
}

}  // namespace isotach::detail::simd
