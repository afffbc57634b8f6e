// Elements that were never written. New memory is filled with a mark, which is a NaN in both precisions. It needs no
// bookkeeping, so it stays right when a model writes through a pointer, and copies carry it along.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/host_device.hpp>
#include <isotach/core/number.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace isotach::detail {

inline constexpr std::uint64_t unwritten_word = 0x7ff7'a5a4'7ff7'a5a4;

/// Every value of a narrower integer is plausible.
template <class T>
concept markable = std::is_same_v<T, bool> || (element<T> && sizeof(T) >= 4);

/// A mark with its lowest bit set is one that a column kernel has named, to write it or to read it.
enum class mark : std::uint8_t { none, unwritten, named };

template <class T>
using bits_of =
    std::conditional_t<sizeof(T) == 8, std::uint64_t, std::conditional_t<sizeof(T) == 4, std::uint32_t, unsigned char>>;

template <class T>
constexpr mark mark_at([[maybe_unused]] T const* place) {
    if constexpr (std::is_same_v<T, bool>) {
        auto const byte = *reinterpret_cast<unsigned char const*>(place);
        return byte <= 1 ? mark::none : byte == 2 ? mark::named : mark::unwritten;
    } else if constexpr (markable<T>) {
        // Arithmetic may change a NaN's sign, and make it quiet.
        constexpr std::uint64_t free = !real<T> ? 0 : sizeof(T) == 8 ? 0x8008'0000'0000'0000 : 0x8000'0000;
        auto const difference =
            static_cast<bits_of<T>>((__builtin_bit_cast(bits_of<T>, *place) ^ unwritten_word) & ~free);
        return difference == 0 ? mark::unwritten : difference == 1 ? mark::named : mark::none;
    } else {
        return mark::none;
    }
}

template <class T>
constexpr void put_mark([[maybe_unused]] T* place, [[maybe_unused]] mark which) {
    if constexpr (std::is_same_v<T, bool>)
        *reinterpret_cast<unsigned char*>(place) = which == mark::named ? 2 : 3;
    else if constexpr (markable<T>)
        *place = __builtin_bit_cast(T, static_cast<bits_of<T>>(unwritten_word + (which == mark::named ? 1 : 0)));
}

/// A visitor of the words of new memory.
struct word_marker {
    std::byte* memory;

    ISOTACH_HOST_DEVICE void operator()(index n) const {
        std::uint64_t const word = unwritten_word;
        std::memcpy(memory + n * index{sizeof word}, &word, sizeof word);
    }
};

}  // namespace isotach::detail
