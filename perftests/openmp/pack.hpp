// What the OpenMP twins share: compiler vectors of the native width, two kinds of store, and the split into threads.
#pragma once

#include <omp.h>
#ifdef __SSE2__
#include <immintrin.h>
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "harness/array.hpp"

namespace perftests {

#if defined(__AVX512F__)
inline constexpr int pack_bytes = 64;
#elif defined(__AVX__)
inline constexpr int pack_bytes = 32;
#else
inline constexpr int pack_bytes = 16;
#endif

template <class T>
struct pack_of {
    using type [[gnu::vector_size(pack_bytes)]] = T;
};

template <class T>
using pack = typename pack_of<T>::type;

template <class T>
inline constexpr int lanes = pack_bytes / sizeof(T);

template <class T>
inline constexpr int line_length = 64 / sizeof(T);

/// Streaming stores bypass the cache, and so save reading the output. They are plain stores outside x86.
enum class stores : std::uint8_t { plain, streaming };

template <class T>
pack<T> load(T const* from) {
    pack<T> value;
    std::memcpy(&value, from, sizeof value);
    return value;
}

/// `to` must be aligned to a pack.
template <stores Stores = stores::plain, class T>
void store(T* to, pack<T> value) {
    void* const address = to;
#ifdef __SSE2__
    if constexpr (Stores == stores::streaming) {
#if defined(__AVX512F__)
        _mm512_stream_si512(static_cast<__m512i*>(address), __builtin_bit_cast(__m512i, value));
#elif defined(__AVX__)
        _mm256_stream_si256(static_cast<__m256i*>(address), __builtin_bit_cast(__m256i, value));
#else
        _mm_stream_si128(static_cast<__m128i*>(address), __builtin_bit_cast(__m128i, value));
#endif
        return;
    }
#endif
    *static_cast<pack<T>*>(address) = value;
}

/// Orders this thread's streaming stores before the end of the parallel region.
inline void finish_stores() {
#ifdef __SSE2__
    _mm_sfence();
#endif
}

/// Sets `out[0 .. length)` from `compute(i)`, a pack at a time. The last pack may be computed on padding.
template <stores Stores, class T>
void write_row(T* out, int length, auto compute) {
    int i = 0;
    if constexpr (Stores == stores::streaming) {
        // A cache line that gets both kinds of store is slow, so only whole lines are streamed.
        int const streamed = length - length % line_length<T>;
        for (; i < streamed; i += lanes<T>) store<Stores>(out + i, compute(i));
    }
    for (; i + lanes<T> <= length; i += lanes<T>) store(out + i, compute(i));
    if (i < length) {
        pack<T> const last = compute(i);
        std::memcpy(out + i, &last, static_cast<std::size_t>(length - i) * sizeof(T));
    }
}

/// Gives each thread an equal, contiguous share of the rows, as calls of `visit(k, j_begin, j_end)`.
void for_each_slab(shape size, auto const& visit) {
    std::ptrdiff_t const rows = std::ptrdiff_t{size.nj} * size.nk;
#pragma omp parallel
    {
        auto const share = [&](int thread) { return static_cast<int>(rows * thread / omp_get_num_threads()); };
        int const end = share(omp_get_thread_num() + 1);
        for (int row = share(omp_get_thread_num()); row < end;) {
            int const j = row % size.nj;
            int const count = std::min(size.nj - j, end - row);
            visit(row / size.nj, j, j + count);
            row += count;
        }
        finish_stores();
    }
}

}  // namespace perftests
