// Copying a few neighbouring columns of an input to memory in which each is contiguous. In long rows every level is
// another page, and the levels often compete for a few sets of the cache. An output stays where it is, since a body
// gets references to its elements, and may step a pointer from one.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/source.hpp>

#include <cstddef>
#include <cstring>
#include <initializer_list>

namespace isotach::detail {

struct column_copy {
    static constexpr index columns = 8;

    index element_bytes = 0;              // 4 or 8, or 0 for an array that is not copied.
    bool is_output = false;               // If so, it is only prefetched.
    index across = 0;                     // The array's stride from column to column.
    index counts[2]{1, 1}, strides[2]{};  // Within a column.
    index start = 0;                      // Of the copies, in bytes.

    constexpr index column_bytes() const { return counts[0] * counts[1] * element_bytes; }
    constexpr index bytes() const { return is_output ? 0 : column_bytes() * columns; }

    template <class = this_source>
    [[gnu::noinline]] void take(std::byte const* array, std::byte* memory) const {
        if (is_output) return prefetch(array);
        if (element_bytes == 8) take_words<8>(array, memory + start);
        if (element_bytes == 4) take_words<4>(array, memory + start);
    }

private:
    void prefetch(std::byte const* array) const {
        for (index outer = 0; outer < counts[1]; ++outer)
            for (index n = 0; n < counts[0]; ++n)
                for (index const x : {index{0}, columns - 1})
                    __builtin_prefetch(array + (outer * strides[1] + n * strides[0] + x * across) * element_bytes, 0,
                                       2);
    }

    template <index Size>
    [[gnu::always_inline]] void take_words(std::byte const* array, std::byte* copy) const {
        constexpr index ahead = 12;  // Levels, which is about the misses that a core has room for.
        column_copy const own = *this;
        for (index outer = 0; outer < own.counts[1]; ++outer)
            for (index n = 0; n < own.counts[0]; ++n, copy += Size) {
                std::byte const* const row = array + (outer * own.strides[1] + n * own.strides[0]) * Size;
                if (n + ahead < own.counts[0]) {
                    __builtin_prefetch(row + ahead * own.strides[0] * Size);
                    __builtin_prefetch(row + (ahead * own.strides[0] + (columns - 1) * own.across) * Size);
                }
                for (index x = 0; x < columns; ++x)
                    std::memcpy(copy + x * own.column_bytes(), row + x * own.across * Size, Size);
            }
    }
};

}  // namespace isotach::detail
