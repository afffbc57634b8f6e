// A member of a composite without its types, for the code that only needs addresses: checks, fills and exchanges.
// That code is then compiled once.
#pragma once

#include <isotach/sid/composite.hpp>

#include <cstdint>

namespace isotach::detail {

/// All in bytes. The arithmetic wraps, as index 0 may lie far from the array and a stride that is never taken may be
/// anything.
template <int Rank>
struct erased_array {
    std::uintptr_t zero = 0;  // The address of index 0.
    coordinates<std::uintptr_t, Rank> strides;
    int element_bytes = 0;

    constexpr erased_array() = default;

    /// The member's cursor is at `corner`. The array is constant along any further axes.
    template <class T, bool Padded, class... Strides>
    erased_array(member<T*, Padded, Strides...> const& bound, point<sizeof...(Strides)> const& corner)
        : zero(reinterpret_cast<std::uintptr_t>(bound.cursor)), element_bytes(sizeof(T)) {
        auto const in_elements = bound.stride_values();
        for (int axis = 0; axis < int{sizeof...(Strides)}; ++axis) {
            strides[axis] = static_cast<std::uintptr_t>(in_elements[axis]) * sizeof(T);
            zero -= strides[axis] * static_cast<std::uintptr_t>(corner[axis]);
        }
    }

    constexpr std::uintptr_t address_of(point<Rank> const& at) const {
        std::uintptr_t address = zero;
        for (int axis = 0; axis < Rank; ++axis) address += strides[axis] * static_cast<std::uintptr_t>(at[axis]);
        return address;
    }
};

}  // namespace isotach::detail
