// A pack as wide as a cache line straddles two whenever it is shifted, and such a load is slow. Two aligned packs and a
// permutation give the same, and neighbouring shifts share the loads.
#pragma once

#include <isotach/backend/openmp/stream.hpp>
#include <isotach/core/pack.hpp>

namespace isotach::detail {

/// The permutations take a port from the arithmetic, so they pay only where that is light (Intel Xeon).
template <class Tiled, class Lanes>
inline constexpr bool gains_by_splicing =
    sizeof(typename Lanes::batch) == cache_line_bytes && Tiled::order.cost < 10 * Tiled::order.loads;

/// The batch that starts `lane` elements after `from`. It reads two whole batches.
template <class Batch, class T>
[[gnu::always_inline]] inline Batch spliced(T const* from, int lane) {
#ifdef __AVX512F__
    auto const low = __v16si(_mm512_loadu_si512(from));
    auto const high = __v16si(_mm512_loadu_si512(from + simd::width<Batch>));
    __v16si const taken = __v16si{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} + lane * int{sizeof(T) / 4};
    // Each compiler finds the one instruction that needs no table only in its own form.
#ifdef __clang__
    return Batch(_mm512_permutex2var_epi32(__m512i(low), __m512i(taken), __m512i(high)));
#else
    return Batch(__builtin_shuffle(low, high, taken));
#endif
#else
    return simd::load<Batch>(from + lane);
#endif
}

}  // namespace isotach::detail
