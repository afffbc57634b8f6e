// Streaming stores, which write whole cache lines without reading them first. xsimd has none.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/pack.hpp>

#include <cstdint>
#include <cstring>

namespace isotach::detail {

inline constexpr index cache_line_bytes = 64;

/// Streams a batch if the processor and the address allow it, and else stores it.
template <class T, class Batch>
[[gnu::always_inline]] inline void stream_batch(T* to, Batch const& from) {
    if (reinterpret_cast<std::uintptr_t>(to) % sizeof from != 0) [[unlikely]]
        return from.store_unaligned(to);
#if defined(__AVX512F__)
    _mm512_stream_si512(reinterpret_cast<__m512i*>(to), __m512i(from.data));
#elif defined(__AVX__)
    _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __m256i(from.data));
#elif defined(__SSE2__)
    _mm_stream_si128(reinterpret_cast<__m128i*>(to), __m128i(from.data));
#else
    from.store_aligned(to);
#endif
}

/// Copies a row, streaming the cache lines that it covers whole.
template <class Batch, class T>
void stream_row(T* to, T const* from, index count) {
    constexpr index line = cache_line_bytes / sizeof(T);
    index const head = lesser(floor_modulo(-reinterpret_cast<index>(to) / index{sizeof(T)}, line), count);
    index const tail = head + (count - head) / line * line;
    std::memcpy(to, from, head * sizeof(T));
    for (index n = head; n < tail; n += Batch::size) stream_batch(to + n, Batch::load_unaligned(from + n));
    std::memcpy(to + tail, from + tail, (count - tail) * sizeof(T));
}

/// Orders this thread's streaming stores before whatever it does next.
inline void finish_streaming() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

}  // namespace isotach::detail
