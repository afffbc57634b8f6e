// Fences: the region outside which a kernel must not touch a member of its composite. Indices wrap at 32 bits, which
// dispatch allows for by limiting the size of a run that needs fences.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

inline constexpr index most_anchored_points = index{1} << 30;

template <int Rank>
using short_point = coordinates<std::uint32_t, Rank>;

template <int Rank>
[[gnu::always_inline]] constexpr short_point<Rank> shortened(point<Rank> const& at) {
    short_point<Rank> result;
    for (int axis = 0; axis < Rank; ++axis) result.along[axis] = static_cast<std::uint32_t>(at.along[axis]);
    return result;
}

/// Which of a run of adjacent lanes may be touched.
struct opening {
    bool on_row;
    std::uint32_t at, size;  // Lane 0's place in the fence along the lanes' axis, and the fence's length.

    static constexpr opening everywhere() { return {true, most_anchored_points, 2 * most_anchored_points - 1}; }

    constexpr bool admits(int lane) const { return on_row & (at + lane < size); }
    constexpr bool admits_any(int width) const { return on_row & (size != 0) & (at + width - 1 < size + width - 1); }
    constexpr bool admits_all(int width) const { return admits(0) && admits(width - 1); }

    /// The lanes from `first` to before `last`, if it admits any.
    constexpr int first() const { return -static_cast<int>(at); }
    constexpr int last() const { return static_cast<int>(size - at); }
};

template <int Rank>
struct fence {
    short_point<Rank> lo, size;

    constexpr fence() = default;
    constexpr explicit fence(box<Rank> const& region)
        : lo(shortened(region.lo)), size(region.empty() ? short_point<Rank>{} : shortened(region.hi - region.lo)) {}

    /// For the lanes that start at `corner + by`. Only `Axes` are tested.
    template <axis_set Axes, int LaneAxis = 0>
    [[gnu::always_inline]] constexpr opening open_at(short_point<Rank> const& corner, offset<Rank> const& by) const {
        opening result = opening::everywhere();
        for (int axis = 0; axis < Rank; ++axis) {
            if (!has_axis(Axes, axis)) continue;
            std::uint32_t const at = corner.along[axis] - lo.along[axis] + by.along[axis];
            if (axis == LaneAxis) {
                result.at = at;
                result.size = size.along[axis];
            } else {
                result.on_row &= at < size.along[axis];
            }
        }
        return result;
    }
};

/// A fence for each member of a composite.
template <int Rank, int Count>
struct fence_list {
    fence<Rank> of[Count];
};

template <int Rank>
struct fence_list<Rank, 0> {};

/// Where a block lies among its kernel's fences.
template <int Rank, int Count>
struct placing {
    fence_list<Rank, Count> const& fences;
    short_point<Rank> corner;

    constexpr placing(fence_list<Rank, Count> const& all, point<Rank> const& first)
        : fences(all), corner(shortened(first)) {}
};

template <int Rank>
struct placing<Rank, 0> {
    constexpr placing(fence_list<Rank, 0> const&, point<Rank> const&) {}
};

}  // namespace isotach::detail
