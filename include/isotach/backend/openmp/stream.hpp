// Streaming stores, which write whole cache lines without reading them first. xsimd has none.
#pragma once

#include <xsimd/xsimd.hpp>

#include <cstdint>
#include <cstring>

namespace isotach::detail {

#ifdef __SSE2__

[[gnu::always_inline]] inline void stream_piece(void* to, __m128i piece) {
    _mm_stream_si128(static_cast<__m128i*>(to), piece);
}
#ifdef __AVX__
[[gnu::always_inline]] inline void stream_piece(void* to, __m256i piece) {
    _mm256_stream_si256(static_cast<__m256i*>(to), piece);
}
#endif
#ifdef __AVX512F__
[[gnu::always_inline]] inline void stream_piece(void* to, __m512i piece) {
    _mm512_stream_si512(static_cast<__m512i*>(to), piece);
}
#endif

/// Streams `from` in pieces of the type of `piece`, if `to` is aligned for them.
template <class Piece, class T>
[[gnu::always_inline]] inline bool stream_as(Piece piece, T* to, xsimd::batch<T> const& from) {
    if (sizeof piece > sizeof from || reinterpret_cast<std::uintptr_t>(to) % sizeof piece != 0) return false;
    for (unsigned at = 0; at < sizeof from; at += sizeof piece) {
        std::memcpy(&piece, reinterpret_cast<char const*>(&from) + at, sizeof piece);
        stream_piece(to + at / sizeof(T), piece);
    }
    return true;
}

#endif

/// Streams a batch if the processor and the address allow it, and else stores it.
template <class T>
[[gnu::always_inline]] inline void stream_batch(T* to, xsimd::batch<T> const& from) {
#ifdef __AVX512F__
    if (stream_as(__m512i{}, to, from)) [[likely]]
        return;
#endif
#ifdef __AVX__
    if (stream_as(__m256i{}, to, from)) [[likely]]
        return;
#endif
#ifdef __SSE2__
    if (stream_as(__m128i{}, to, from)) return;
#endif
    from.store_unaligned(to);
}

/// Orders this thread's streaming stores before whatever it does next.
inline void finish_streaming() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

}  // namespace isotach::detail
