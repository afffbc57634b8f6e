// Storing some of a pack's lanes in one instruction. A call in its place, even one that is rarely taken, keeps the
// compiler from holding a loop's constants in registers.
#pragma once

#include <isotach/core/pack.hpp>

namespace isotach::detail {

#ifdef __AVX512F__
inline constexpr bool has_masked_stores = true;

/// Stores the lanes from `first` to before `last` at the same places from `to`. It does so as part of the pack that
/// starts `shift` elements from `to`, which is aligned: touching the next cache line would spoil the streaming of that.
template <class T, class Batch>
[[gnu::always_inline]] inline void store_lanes(T* to, Batch const& from, int first, int last, int shift) {
    unsigned const mask = (~0U << (first - shift)) & ~(~0U << (last - shift));
    __v16si const taken = __v16si{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + shift * int{sizeof(T) / 4};
    __m512i const moved = _mm512_maskz_permutexvar_epi32(0xffff, __m512i(taken), __m512i(from));
    if constexpr (sizeof(T) == 8)
        _mm512_mask_storeu_epi64(to + shift, static_cast<__mmask8>(mask), moved);
    else
        _mm512_mask_storeu_epi32(to + shift, static_cast<__mmask16>(mask), moved);
}
#else
inline constexpr bool has_masked_stores = false;

template <class T, class Batch>
void store_lanes(T* to, Batch const& from, int first, int last, int shift);
#endif

}  // namespace isotach::detail
