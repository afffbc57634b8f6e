// Streaming stores, which write whole cache lines without reading them first. xsimd has none.
#pragma once

#include <xsimd/xsimd.hpp>

#include <cstdint>
#include <cstring>

namespace isotach::detail {

/// Streams a batch if the processor and the address allow it, and else stores it.
template <class T>
[[gnu::always_inline]] inline void stream_batch(T* to, xsimd::batch<T> const& values) {
#ifdef __SSE2__
    auto const address = reinterpret_cast<std::uintptr_t>(to);
#if defined(__AVX512F__)
    if (address % 64 == 0) return _mm512_stream_si512(reinterpret_cast<__m512i*>(to), __m512i(values.data));
#elif defined(__AVX__)
    if (address % 32 == 0) return _mm256_stream_si256(reinterpret_cast<__m256i*>(to), __m256i(values.data));
#endif
    if (address % 16 == 0) {
        __m128i parts[sizeof values / 16];
        std::memcpy(parts, &values.data, sizeof parts);
        for (unsigned n = 0; n < sizeof values / 16; ++n)
            _mm_stream_si128(reinterpret_cast<__m128i*>(to) + n, parts[n]);
        return;
    }
#endif
    values.store_unaligned(to);
}

/// Orders this thread's streaming stores before whatever it does next.
inline void finish_streaming() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

}  // namespace isotach::detail
