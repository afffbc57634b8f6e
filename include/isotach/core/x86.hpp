// The instructions of x86 that vectors have no operator for. <immintrin.h> would be an eighth of a small program's
// compile time, so these are built-in functions that g++ and clang++ share, or else assembly.
#pragma once

#if defined(__SSE2__) && !defined(__CUDA_ARCH__)
#define ISOTACH_DETAIL_X86

#include <cstdint>

#ifdef __AVX__
#define ISOTACH_DETAIL_VEX "v"
#else
#define ISOTACH_DETAIL_VEX ""
#endif

namespace isotach::detail::x86 {

// NOLINTBEGIN(modernize-use-using): g++ drops the attribute from an alias.
typedef int ints16 __attribute__((vector_size(64)));
typedef long long longs2 __attribute__((vector_size(16)));
typedef long long longs4 __attribute__((vector_size(32)));
typedef long long longs8 __attribute__((vector_size(64)));
// NOLINTEND(modernize-use-using)

// NOLINTBEGIN(bugprone-branch-clone): it does not read assembly.

/// Whether a comparison holds in every lane.
template <class Mask>
[[gnu::always_inline]] inline bool all(Mask holds) {
    if constexpr (sizeof(Mask) == 64) {
        std::uint16_t lanes = 0;
        asm("vptestmd {%1, %1, %0|%0, %1, %1}" : "=k"(lanes) : "v"(holds));
        return lanes == 0xffff;
    } else {
        unsigned lanes = 0;
        asm(ISOTACH_DETAIL_VEX "movmskps {%1, %0|%0, %1}" : "=r"(lanes) : "x"(holds));
        return lanes == (1U << sizeof(Mask) / 4) - 1;
    }
}

/// In doubles.
template <class V>
[[gnu::always_inline]] inline V fma(V a, V b, V c) {
    asm("vfmadd231pd {%2, %1, %0|%0, %1, %2}" : "+v"(c) : "v"(a), "v"(b));
    return c;
}

template <class V>
[[gnu::always_inline]] inline V sqrt(V x) {
    V root;
    if constexpr (sizeof(x[0]) == 4)
        asm(ISOTACH_DETAIL_VEX "sqrtps {%1, %0|%0, %1}" : "=v"(root) : "v"(x));
    else
        asm(ISOTACH_DETAIL_VEX "sqrtpd {%1, %0|%0, %1}" : "=v"(root) : "v"(x));
    return root;
}

/// `a` where it is the less, or with `Greatest` the greater, and else `b`. g++ finds these instructions only without
/// AVX-512.
#if defined(__AVX512F__) && !defined(__clang__)
#define ISOTACH_DETAIL_X86_EXTREMUM
template <bool Greatest, class V>
[[gnu::always_inline]] inline V extremum(V a, V b) {
    constexpr int usual_rounding = 4;
    if constexpr (sizeof(a[0]) == 4 && Greatest)
        return __builtin_ia32_maxps512_mask(a, b, a, -1, usual_rounding);
    else if constexpr (sizeof(a[0]) == 4)
        return __builtin_ia32_minps512_mask(a, b, a, -1, usual_rounding);
    else if constexpr (Greatest)
        return __builtin_ia32_maxpd512_mask(a, b, a, std::uint8_t{0xff}, usual_rounding);
    else
        return __builtin_ia32_minpd512_mask(a, b, a, std::uint8_t{0xff}, usual_rounding);
}
#endif

/// It needs SSE4.1. `Mode` is the instruction's own number for a direction.
template <int Mode, class V>
[[gnu::always_inline]] inline V rounded(V x) {
    V whole;
    if constexpr (sizeof(V) == 64 && sizeof(x[0]) == 4)
        asm("vrndscaleps {%2, %1, %0|%0, %1, %2}" : "=v"(whole) : "v"(x), "i"(Mode));
    else if constexpr (sizeof(V) == 64)
        asm("vrndscalepd {%2, %1, %0|%0, %1, %2}" : "=v"(whole) : "v"(x), "i"(Mode));
    else if constexpr (sizeof(x[0]) == 4)
        asm(ISOTACH_DETAIL_VEX "roundps {%2, %1, %0|%0, %1, %2}" : "=x"(whole) : "x"(x), "i"(Mode));
    else
        asm(ISOTACH_DETAIL_VEX "roundpd {%2, %1, %0|%0, %1, %2}" : "=x"(whole) : "x"(x), "i"(Mode));
    return whole;
}

// NOLINTEND(bugprone-branch-clone)

/// Stores past the cache. `to` is aligned as a `V` is. As assembly, this slows advection by a quarter on an AMD EPYC.
template <class T, class V>
[[gnu::always_inline]] inline void stream(T* to, V from) {
    static_assert(sizeof(V) >= 16);
#ifdef __clang__
    __builtin_nontemporal_store(from, reinterpret_cast<V*>(to));
#else
    if constexpr (sizeof(V) == 16) __builtin_ia32_movntdq(reinterpret_cast<longs2*>(to), longs2(from));
#ifdef __AVX__
    if constexpr (sizeof(V) == 32) __builtin_ia32_movntdq256(reinterpret_cast<longs4*>(to), longs4(from));
#endif
#ifdef __AVX512F__
    if constexpr (sizeof(V) == 64) __builtin_ia32_movntdq512(reinterpret_cast<longs8*>(to), longs8(from));
#endif
#endif
}

[[gnu::always_inline]] inline void fence_stores() { __builtin_ia32_sfence(); }

#ifdef __AVX512F__
/// The 64 bytes that start `words` of 4 bytes into `low`, and go on in `high`.
template <class V>
[[gnu::always_inline]] inline V shifted(V low, V high, int words) {
    ints16 const taken = ints16{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + words;
    // Each compiler finds the one instruction that needs no table only in its own form.
#ifdef __clang__
    return V(__builtin_ia32_vpermi2vard512(ints16(low), taken, ints16(high)));
#else
    return V(__builtin_shuffle(ints16(low), ints16(high), taken));
#endif
}

/// Stores the lanes that have a bit in `mask`.
template <class T, class V>
[[gnu::always_inline]] inline void store_masked(T* to, V from, unsigned mask) {
    if constexpr (sizeof(T) == 8)
        __builtin_ia32_storedqudi512_mask(reinterpret_cast<long long*>(to), longs8(from),
                                          static_cast<unsigned char>(mask));
    else
        __builtin_ia32_storedqusi512_mask(reinterpret_cast<int*>(to), ints16(from), static_cast<unsigned short>(mask));
}

/// The reals that lie `steps` from `first`, which is a vector of `int`.
template <class V, class T, class Steps>
[[gnu::always_inline]] inline V gathered(T const* first, Steps steps) {
    if constexpr (sizeof(T) == 8)
        return __builtin_ia32_gathersiv8df(V{}, first, steps, -1, 8);
    else
        return __builtin_ia32_gathersiv16sf(V{}, first, steps, -1, 4);
}
#endif

}  // namespace isotach::detail::x86

#undef ISOTACH_DETAIL_VEX
#endif
