// Streaming stores, which write whole cache lines without reading them first.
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
        return simd::store(to, from);
#ifdef ISOTACH_DETAIL_X86
    x86::stream(to, from);
#else
    simd::store(to, from);
#endif
}

/// Copies up to `Rows` rows out of a buffer while they are being computed, so that loads and stores overlap. It streams
/// the cache lines that a row covers whole.
template <class Batch, int Rows, class = this_source>
class row_follower {
    using element = simd::lane_type<Batch>;
    static constexpr index line = cache_line_bytes / sizeof(element);

public:
    explicit row_follower(index length) : length_(length) {}

    void add(element* to, element const* from) {
        // The lines at a row's ends are written in part, and so have to be read.
        for (index const end : {index{0}, length_ - 1}) __builtin_prefetch(to + end, 1);
        index const head = min_of(floor_modulo(-reinterpret_cast<index>(to) / index{sizeof(element)}, line), length_);
        rows_[count_++] = {to + head, from + head, head};
    }

    /// Takes another line of each row, if it lies within the first `computed` points.
    [[gnu::always_inline]] void follow(index computed) {
        index const at = done_;
        if (at + 2 * line > computed) return;
        done_ += line;
        for (row const *each = rows_, *end = rows_ + count_; each != end; ++each) stream_line(*each, at);
    }

    void finish() const {
        for (int n = 0; n < count_; ++n) {
            auto const& [to, from, head] = rows_[n];
            index at = done_;
            for (; head + at + line <= length_; at += line) stream_line(rows_[n], at);
            std::memcpy(to - head, from - head, head * sizeof(element));
            std::memcpy(to + at, from + at, (length_ - head - at) * sizeof(element));
        }
    }

private:
    /// From its first whole line on, which `head` elements precede.
    struct row {
        element* to;
        element const* from;
        index head;
    };

    [[gnu::always_inline]] static void stream_line(row const one, index at) {
        for (index n = 0; n < line; n += simd::width<Batch>)
            stream_batch(one.to + at + n, simd::load<Batch>(one.from + at + n));
    }

    row rows_[Rows]{};
    int count_ = 0;
    index length_, done_ = 0;
};

/// Orders this thread's streaming stores before whatever it does next.
inline void finish_streaming() {
#ifdef ISOTACH_DETAIL_X86
    x86::fence_stores();
#endif
}

}  // namespace isotach::detail
