// The layout of owning fields and temporaries, and a SID over memory that has it.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/sid/concept.hpp>

#include <cstddef>
#include <type_traits>

namespace isotach::detail {

/// The alignment that the memory of a padded layout needs, and the margin that it leaves at both ends.
inline constexpr index padding_bytes = 256;

/// The widest access of a GPU thread. Even the shortest rows keep this alignment.
inline constexpr index vector_bytes = 16;

/// A padded layout in bytes: its size, where its first row starts, and its rows.
struct padded_rows {
    index bytes, first, length, pitch, count;
};

/// Axis 0 is contiguous, and its index 0 is aligned in every row, so that all fields agree on where a vector starts.
template <int Rank>
struct padded_layout {
    point<Rank> strides;
    index first = 0;  // Elements before the lower corner.
    index bytes = 0;  // A multiple of `padding_bytes`; 0 for empty bounds and -1 for bounds that are too large.

    constexpr padded_layout() = default;

    template <class Memory>
    [[gnu::noinline]] constexpr padded_layout(box<Rank> const& bounds, index element_bytes, Memory) {
        if (bounds.empty()) return;
        if (bounds.volume() * static_cast<double>(max_of(element_bytes, vector_bytes)) > 0x1p60) {
            bytes = -1;
            return;
        }
        constexpr bool on_host = std::is_same_v<Memory, host_memory>;
        constexpr index line = on_host ? 64 : 128;
        index const row = Rank > 0 ? bounds.size(0) * element_bytes : element_bytes;
        index const unit = row < line ? vector_bytes : line;
        index pitch = ceil_divide(row, unit) * unit;
        // Rows a power of two apart would share a few sets of a CPU's cache.
        if (on_host && pitch % 2048 == 0) pitch += line;

        index elements = pitch / element_bytes;
        strides[0] = 1;
        for (int axis = 1; axis < Rank; ++axis) {
            // So would the levels of a column.
            if (on_host && axis > 1 && elements * element_bytes % 1024 == 0) elements += line / element_bytes;
            strides[axis] = elements;
            elements *= bounds.size(axis);
        }
        first = padding_bytes / element_bytes + floor_modulo(bounds.lo[0], line / element_bytes);
        bytes = (ceil_divide((first + elements) * element_bytes, padding_bytes) + 1) * padding_bytes;
    }

    constexpr padded_rows rows(box<Rank> const& bounds, index element_bytes) const {
        index const length = (Rank > 0 ? bounds.size(0) : 1) * element_bytes;
        padded_rows result{bytes, first * element_bytes, length, length, 1};
        if constexpr (Rank > 1) result.pitch = strides[1] * element_bytes;
        for (int axis = 1; axis < Rank; ++axis) result.count *= bounds.size(axis);
        return result;
    }

    template <class Domain, class Dim>
    constexpr auto stride() const {
        static_assert(Domain::template has<Dim>, "isotach: this field does not have that dimension");
        if constexpr (Domain::template axis<Dim> == 0)
            return unit_stride{};
        else
            return strides[Domain::template axis<Dim>];
    }
};

/// A temporary, in scratch memory that someone else owns.
template <class T, class Memory, class Domain>
struct tile {
    using memory_space = Memory;
    std::byte* memory;
    Domain where;
    padded_layout<Domain::rank> layout;

    constexpr tile(std::byte* scratch, Domain const& bounds)
        : memory(scratch), where(bounds), layout(bounds.box, sizeof(T), Memory{}) {}

    constexpr Domain bounds() const { return where; }
    T* origin() const { return reinterpret_cast<T*>(memory) + layout.first; }
    template <class Dim>
    constexpr auto stride(Dim) const {
        return layout.template stride<Domain, Dim>();
    }
};

template <class T, class Memory, class Domain>
inline constexpr bool is_padded<tile<T, Memory, Domain>> = true;

}  // namespace isotach::detail
