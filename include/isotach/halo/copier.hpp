// Packing and unpacking: one loop copies any number of boxes and index lists between arrays and a buffer.
#pragma once

#include <isotach/halo/any_array.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace isotach::detail {

/// How the points of an array lie along the axes of another, or of a buffer.
struct orientation {
    std::uint32_t axes = 0x76543210;  // Four bits for each of those, with the array's own axis.
    std::uint16_t reversed = 0;       // Those along which its index falls.
    std::uint16_t negates = 0;        // Whether its reals change sign.

    constexpr int own_axis(int axis) const { return static_cast<int>(axes >> 4 * axis & 7); }

    constexpr void set(int axis, int own, bool falls) {
        axes = (axes & ~(15U << 4 * axis)) | static_cast<std::uint32_t>(own) << 4 * axis;
        reversed = static_cast<std::uint16_t>(reversed | (falls ? only_axis(axis) : 0));
    }

    template <class Word>
    constexpr Word signed_word(Word word) const {
        return static_cast<Word>(word ^ Word{negates != 0} << (8 * sizeof(Word) - 1));
    }

    friend constexpr bool operator==(orientation const&, orientation const&) = default;
};

/// Points of one array. In a buffer they are dense, with the first axis fastest.
struct copy_segment {
    index first = 0;  // The elements of all segments before it.
    index offset =
        -1;      // Of its bytes in the buffer, or below 0 if it goes straight to `other` in the array `other_field`.
    index list;  // Where its indices along `list_axis` start.
    int field, rank, list_axis;
    index elements = 0;
    // On a GPU, each of its `threads` takes elements that lie `leap` apart along the last axis.
    index first_thread = 0, threads = 0, leap = 0;
    any_index lo, sizes, other{};  // Along the axes of the buffer. A reversed one counts in negated indices.
    orientation turn{};
    int other_field = 0;
    std::uint64_t salt = 0;  // Its sender and its receiver have the same, and no other segment does.
};

/// Fields are copied in groups of this many.
inline constexpr int max_copied_fields = 16;

/// On a GPU, the threads of a warp work on one segment, and each takes at most so many elements.
inline constexpr int warp_threads = 32, thread_elements = 4;

template <int Fields>
struct segment_copier {
    copy_segment const* copy_segments;
    int const* lists;
    std::byte* buffer;
    bool packs;
    array_place places[Fields];  // By a field's number, modulo their count.

    constexpr array_place const& place_of(copy_segment const& one) const {
        return places[static_cast<unsigned>(one.field) % Fields];
    }

    constexpr array_place const& other_place_of(copy_segment const& one) const {
        return places[static_cast<unsigned>(one.other_field) % Fields];
    }

    /// Along an axis of the buffer.
    constexpr std::uintptr_t stride_of(copy_segment const& one, int axis) const {
        std::uintptr_t const own = place_of(one).strides[one.turn.own_axis(axis)];
        return has_axis(one.turn.reversed, axis) ? 0 - own : own;
    }

    /// The index that lies `n` into a segment.
    constexpr std::uintptr_t along(copy_segment const& one, int axis, index n) const {
        return static_cast<std::uintptr_t>(axis == one.list_axis ? lists[one.list + n] : one.lo[axis] + n);
    }

    struct addresses {
        std::uintptr_t own, other;
    };

    /// Of a segment's element `n`. The axes before `from` do not count in the array.
    template <class Number>
    constexpr addresses locate(copy_segment const& one, Number n, int from = 0) const {
        array_place const& place = place_of(one);
        addresses found{place.zero,
                        reinterpret_cast<std::uintptr_t>(buffer) + one.offset + index{n} * place.element_bytes};
        if (one.offset < 0) found.other = other_place_of(one).zero;
        for (int axis = 0; axis < one.rank; ++axis) {
            auto const size = static_cast<Number>(one.sizes[axis]);
            index const at = n % size;
            n /= size;
            if (axis >= from) found.own += along(one, axis, at) * stride_of(one, axis);
            if (one.offset < 0)
                found.other += static_cast<std::uintptr_t>(one.other[axis] + at) * other_place_of(one).strides[axis];
        }
        return found;
    }

    /// Calls `visit` with an unsigned integer of `bytes`.
    template <class Visit>
    static constexpr void with_word(int bytes, Visit const& visit) {
        bytes == 8   ? visit(std::uint64_t{})
        : bytes == 4 ? visit(std::uint32_t{})
        : bytes == 2 ? visit(std::uint16_t{})
                     : visit(std::uint8_t{});
    }
};

// NOLINTBEGIN(performance-no-int-to-ptr)

/// Stores a word, or adds the real that it holds.
template <bool Adds, class Word>
constexpr void put_word(std::uintptr_t to, Word word) {
    if constexpr (Adds && sizeof(Word) >= sizeof(float)) {
        using real_type = std::conditional_t<sizeof(Word) == sizeof(float), float, double>;
        *reinterpret_cast<real_type*>(to) += __builtin_bit_cast(real_type, word);
    } else {
        *reinterpret_cast<Word*>(to) = word;
    }
}

/// For a GPU: a visitor of threads. Locating an element costs more than copying it, so a thread takes several.
template <int Fields, bool Adds>
struct element_copier : segment_copier<Fields> {
    int const* segment_of_warp;

    constexpr void operator()(index thread) const {
        copy_segment const& one = this->copy_segments[segment_of_warp[static_cast<std::size_t>(thread) / warp_threads]];
        index const n = thread - one.first_thread;
        if (n >= one.threads) return;
        // Narrow divisions are several times as fast.
        auto const found =
            one.elements >> 32 == 0 ? this->locate(one, static_cast<std::uint32_t>(n)) : this->locate(one, n);
        array_place const& place = this->place_of(one);
        std::uintptr_t const own_step = this->stride_of(one, one.rank - 1) * one.leap;
        std::uintptr_t const other_step = one.offset < 0 ? this->other_place_of(one).strides[one.rank - 1] * one.leap
                                                         : one.threads * place.element_bytes;
        if (this->packs)
            move(found.other, other_step, found.own, own_step, one, n);
        else
            move(found.own, own_step, found.other, other_step, one, n);
    }

private:
    /// All loads come before the first store, so that they wait together.
    constexpr void move(std::uintptr_t to, std::uintptr_t to_step, std::uintptr_t from, std::uintptr_t from_step,
                        copy_segment const& one, index first) const {
        index const left = one.elements - first, threads = one.threads;
        this->with_word(this->place_of(one).element_bytes, [&]<class Word>(Word) {
            Word words[thread_elements]{};
            for (int n = 0; n < thread_elements; ++n)
                if (n * threads < left) words[n] = *reinterpret_cast<Word const*>(from + n * from_step);
            for (int n = 0; n < thread_elements; ++n)
                if (n * threads < left) put_word<Adds>(to + n * to_step, one.turn.signed_word(words[n]));
        });
    }
};

/// For a CPU: a visitor of chunks of the elements from `first` to `end`. Only every `weight`th index is one, so that a
/// backend which counts points sees how much work there is.
template <bool Adds = false>
struct row_copier : segment_copier<max_copied_fields> {
    static constexpr index weight = 64, chunk_elements = 4096;

    int count;
    index first, end;

    constexpr index chunks() const { return min_of<index>(ceil_divide(end - first, chunk_elements), 256); }

    constexpr void operator()([[maybe_unused]] index n) const {
#ifndef __CUDA_ARCH__
        if (n % weight != 0) return;
        index const size = ceil_divide(end - first, chunks());
        copy(first + n / weight * size, min_of(first + (n / weight + 1) * size, end));
#endif
    }

    /// The rows that start among these elements.
    [[gnu::noinline]] void copy(index lo, index hi) const {
        for (int n = find(lo); n < count && copy_segments[n].first < hi; ++n) {
            copy_segment const& one = copy_segments[n];
            index const last = ceil_divide(min_of(hi - one.first, one.elements), one.sizes[0]);
            for (index row = ceil_divide(max_of<index>(lo - one.first, 0), one.sizes[0]); row < last;) {
                index const rows = min_of(last - row, one.sizes[1] - row % one.sizes[1]);
                // Locating a plane costs more than copying a corner's, so whole planes go together.
                index const planes = rows == one.sizes[1] && one.rank > 2 && one.list_axis != 2
                                         ? min_of((last - row) / rows, one.sizes[2] - row / rows % one.sizes[2])
                                         : 1;
                with_word(place_of(one).element_bytes, [&]<class Word>(Word) {
                    packs ? copy_rows<Word, true>(one, row, rows, planes)
                          : copy_rows<Word, false>(one, row, rows, planes);
                });
                row += rows * planes;
            }
        }
    }

private:
    /// The segment that holds an element.
    int find(index element) const {
        int lo = 0;
        for (int hi = count; hi - lo > 1;) (copy_segments[(lo + hi) / 2].first <= element ? lo : hi) = (lo + hi) / 2;
        return lo;
    }

    /// Rows follow each other along axis 1, and planes along axis 2.
    template <class Word, bool Packs>
    void copy_rows(copy_segment const& one, index first_row, index rows, index planes) const {
        array_place const& twin = other_place_of(one);
        index const length = one.sizes[0];
        std::uintptr_t const step = stride_of(one, 0), pitch = stride_of(one, 1), depth = stride_of(one, 2);
        std::uintptr_t const other_step = one.offset < 0 ? twin.strides[0] : sizeof(Word);
        std::uintptr_t const other_pitch = one.offset < 0 ? twin.strides[1] : length * sizeof(Word);
        std::uintptr_t const other_depth = one.offset < 0 ? twin.strides[2] : rows * other_pitch;
        bool const is_plain = step == sizeof(Word) && other_step == sizeof(Word) && one.turn.negates == 0;
        addresses const plane = locate(one, first_row * length, 2);
        index const first_line = first_row % one.sizes[1];
        auto const move = [](std::uintptr_t own, std::uintptr_t packed, std::size_t bytes) {
            if constexpr (Adds)
                for (std::size_t n = 0; n < bytes; n += sizeof(Word))
                    put_word<true>(own + n, *reinterpret_cast<Word const*>(packed + n));
            else
                std::memcpy(reinterpret_cast<void*>(Packs ? packed : own),
                            reinterpret_cast<void const*>(Packs ? own : packed), bytes);
        };
        int const* const columns = one.list_axis == 0 ? lists + one.list : nullptr;
        int const* const lines = one.list_axis == 1 ? lists + one.list : nullptr;
        std::uintptr_t const start =
            plane.own + (columns != nullptr ? 0 : one.lo[0] * step) + (lines != nullptr ? 0 : one.lo[1] * pitch);
        // Short rows miss the cache one after another, and only a tight loop keeps many of those misses in flight.
        if (columns == nullptr && lines == nullptr && is_plain && length <= 4) {
            auto const move_rows = [=](auto words) {
                for (index z = 0; z < planes; ++z)
                    for (index y = 0; y < rows; ++y)
                        move(start + z * depth + (first_line + y) * pitch,
                             plane.other + z * other_depth + y * other_pitch, words * sizeof(Word));
            };
            return boost::mp11::mp_with_index<5>(static_cast<std::size_t>(length), move_rows);
        }
        auto const move_word = [turn = one.turn](std::uintptr_t own, std::uintptr_t other) {
            Word word = 0;
            std::memcpy(&word, reinterpret_cast<void const*>(Packs ? own : other), sizeof word);
            word = turn.signed_word(word);
            if constexpr (Adds)
                put_word<true>(own, word);
            else
                std::memcpy(reinterpret_cast<void*>(Packs ? other : own), &word, sizeof word);
        };
        // A transposed halo is read along its own rows, so that each cache line is fetched once.
        if (columns == nullptr && lines == nullptr && (pitch == sizeof(Word) || 0 - pitch == sizeof(Word)) &&
            rows <= 8) {
            for (index z = 0; z < planes; ++z)
                for (index x = 0; x < length; ++x)
                    for (index y = 0; y < rows; ++y)
                        move_word(start + z * depth + (first_line + y) * pitch + x * step,
                                  plane.other + z * other_depth + y * other_pitch + x * other_step);
            return;
        }
        auto const move_row = [=](std::uintptr_t own, std::uintptr_t other) {
            if (columns != nullptr)
                for (index x = 0; x < length; ++x) move(own + columns[x] * step, other + x * other_step, sizeof(Word));
            else if (is_plain && length * sizeof(Word) >= 64)
                move(own, other, length * sizeof(Word));
            else
                for (index x = 0; x < length; ++x) move_word(own + x * step, other + x * other_step);
        };
        for (index z = 0; z < planes; ++z)
            for (index y = 0; y < rows; ++y)
                move_row(start + z * depth + (lines != nullptr ? lines[first_line + y] : first_line + y) * pitch,
                         plane.other + z * other_depth + y * other_pitch);
    }
};

// NOLINTEND(performance-no-int-to-ptr)

}  // namespace isotach::detail
