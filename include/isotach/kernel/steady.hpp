// A member that lacks the axis of levels is steady, as a neighbour's index or its weight is. One register tile keeps
// what a column reads of such members, and the tiles of its other levels recall those values in the same order.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// Once all is inlined the places are constants, and the entries registers.
template <int Words>
using steady_memory = std::uint64_t[Words];

/// It is an object of its own, which the compiler can fold before it knows the places.
template <int Words>
struct steady_cursor {
    steady_memory<Words>& entries;
    int next = 0;
    int branches = 0;  // That enclose the code. What they read is not in a fixed order, and so is not kept.
};

/// An `Access` that fills the memory or, once that `IsFilled`, reads it.
template <class Access, int Words, int Axis, bool IsFilled>
struct remembering : Access {
    static constexpr int steady_axis = Axis;
    steady_cursor<Words>& memory;

    template <class Load>
    [[gnu::always_inline]] constexpr auto recall(Load const& load) const {
        using type = decltype(load());
        using word = std::conditional_t<sizeof(type) == 8, std::uint64_t, std::uint32_t>;
        constexpr int words = max_of<int>(sizeof(type) / 8, 1);
        if constexpr (sizeof(type) == sizeof(word)) {
            if (memory.branches > 0 || memory.next == Words) return load();
            if constexpr (!IsFilled) memory.entries[memory.next] = __builtin_bit_cast(word, load());
            return __builtin_bit_cast(type, static_cast<word>(memory.entries[memory.next++]));
        } else if constexpr (sizeof(type) % 8 == 0) {
            if (memory.branches > 0 || memory.next + words > Words) return load();
            std::uint64_t* const entry = memory.entries + memory.next;
            memory.next += words;
            type kept;
            if constexpr (IsFilled)
                __builtin_memcpy(static_cast<void*>(&kept), entry, sizeof kept);
            else
                __builtin_memcpy(entry, &(kept = load()), sizeof kept);
            return kept;
        } else {
            return load();
        }
    }
};

}  // namespace isotach::detail
