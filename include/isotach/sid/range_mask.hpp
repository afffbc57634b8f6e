// A SID that tells whether a point lies in a range along one dimension. It counts in 32 bits, which a GPU prefers.
#pragma once

#include <isotach/sid/concept.hpp>

#include <cstdint>

namespace isotach::detail {

struct range_mask {
    std::uint32_t at, size;

    constexpr bool operator*() const { return at < size; }
    constexpr range_mask operator+(index distance) const { return {at + static_cast<std::uint32_t>(distance), size}; }
};

/// It can also be read outside its bounds, which are the range.
template <class Dim>
struct range_mask_along {
    using memory_space = any_memory;
    range<Dim> inside;

    constexpr domain<Dim> bounds() const { return inside; }
    constexpr range_mask origin() const { return {0, static_cast<std::uint32_t>(inside.hi - inside.lo)}; }
    constexpr unit_stride stride(Dim) const { return {}; }
};

/// A range that has all points or none.
struct switch_mask {
    using memory_space = any_memory;
    bool is_on;

    constexpr domain<> bounds() const { return {}; }
    constexpr range_mask origin() const { return {0, is_on ? 1U : 0U}; }
};

template <class Dim>
inline constexpr bool is_padded<range_mask_along<Dim>> = true;

}  // namespace isotach::detail
