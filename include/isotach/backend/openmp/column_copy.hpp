// Copying a few neighbouring columns of an array to memory in which each is contiguous, and their changes back.
// In long rows every level is another page, and the levels often compete for a few sets of the cache.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/source.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace isotach::detail {

struct column_copy {
    static constexpr index max_columns = 8;

    index element_bytes = 0;  // 4 or 8, or 0 for an array that is not copied.
    bool is_written = false;
    index across = 0;                     // The array's stride from column to column.
    index counts[2]{1, 1}, strides[2]{};  // Within a column.
    index start = 0;                      // Of the copies, in bytes. A second set follows those of an output.

    constexpr index column_bytes() const { return counts[0] * counts[1] * element_bytes; }
    constexpr index bytes() const { return column_bytes() * max_columns * (is_written ? 2 : 1); }

    /// With `Back`, it writes only the elements that have changed, since another thread may own the others.
    template <bool Back, class = this_source>
    [[gnu::noinline]] void move(std::byte* array, std::byte* memory, index columns) const {
        if (element_bytes == 8) move_words<Back, std::uint64_t>(array, memory + start, columns);
        if (element_bytes == 4) move_words<Back, std::uint32_t>(array, memory + start, columns);
    }

private:
    template <bool Back, class Word>
    [[gnu::always_inline]] void move_words(std::byte* array, std::byte* copy, index columns) const {
        constexpr index size = sizeof(Word);
        constexpr index ahead = 12;  // Levels, which is about the misses that a core has room for.
        column_copy const own = *this;
        std::byte* original = copy + own.column_bytes() * max_columns;
        for (index outer = 0; outer < own.counts[1]; ++outer)
            for (index n = 0; n < own.counts[0]; ++n, copy += size, original += size * max_columns) {
                std::byte* const row = array + (outer * own.strides[1] + n * own.strides[0]) * size;
                if (n + ahead < own.counts[0]) {
                    __builtin_prefetch(row + ahead * own.strides[0] * size);
                    __builtin_prefetch(row + (ahead * own.strides[0] + (columns - 1) * own.across) * size);
                }
                for (index x = 0; x < columns; ++x) {
                    std::byte* const element = row + x * own.across * size;
                    std::byte* const copied = copy + x * own.column_bytes();
                    if constexpr (Back) {
                        if (std::memcmp(copied, original + x * size, size) != 0) std::memcpy(element, copied, size);
                    } else {
                        std::memcpy(copied, element, size);
                        if (own.is_written) std::memcpy(original + x * size, copied, size);
                    }
                }
            }
    }
};

}  // namespace isotach::detail
