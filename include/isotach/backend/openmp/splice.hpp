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
    return x86::shifted(simd::load<Batch>(from), simd::load<Batch>(from + simd::width<Batch>),
                        lane * int{sizeof(T) / 4});
#else
    return simd::load<Batch>(from + lane);
#endif
}

}  // namespace isotach::detail
