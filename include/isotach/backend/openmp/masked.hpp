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
    x86::store_masked(to + shift, x86::shifted(from, from, shift * int{sizeof(T) / 4}), mask);
}
#else
inline constexpr bool has_masked_stores = false;

template <class T, class Batch>
void store_lanes(T* to, Batch const& from, int first, int last, int shift);
#endif

}  // namespace isotach::detail
