// Guards: the region outside which a kernel must not touch a member of its composite. Indices wrap at 32 bits, which
// dispatch allows for by limiting the size of a run that needs guards.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>

namespace isotach::detail {

inline constexpr index max_guarded_points = index{1} << 30;

template <int Rank>
using short_point = coordinates<std::uint32_t, Rank>;

template <int Rank>
[[gnu::always_inline]] constexpr short_point<Rank> shortened(point<Rank> const& at) {
    short_point<Rank> result;
    for (int axis = 0; axis < Rank; ++axis) result.along[axis] = static_cast<std::uint32_t>(at.along[axis]);
    return result;
}

/// Which of a run of adjacent lanes may be touched.
struct lane_mask {
    bool on_row;
    std::uint32_t at, size;  // Lane 0's place in the guard along the lanes' axis, and the guard's length.

    static constexpr lane_mask everywhere() { return {true, max_guarded_points, 2 * max_guarded_points - 1}; }

    constexpr bool admits(int lane) const { return on_row & (at + lane < size); }
    constexpr bool admits_any(int width) const { return on_row & (size != 0) & (at + width - 1 < size + width - 1); }
    constexpr bool admits_all(int width) const { return admits(0) && admits(width - 1); }

    /// The lanes from `first` to before `last`, if it admits any.
    constexpr int first() const { return -static_cast<int>(at); }
    constexpr int last() const { return static_cast<int>(size - at); }
};

template <int Rank>
struct guard {
    short_point<Rank> lo, size;

    constexpr guard() = default;
    constexpr explicit guard(box<Rank> const& region)
        : lo(shortened(region.lo)), size(region.empty() ? short_point<Rank>{} : shortened(region.hi - region.lo)) {}

    /// Leaves what `other` admits too along `axes`.
    constexpr void narrow(guard const& other, axis_set axes) {
        for (int axis = 0; axis < Rank; ++axis) {
            if (!has_axis(axes, axis)) continue;
            index const from = static_cast<int>(other.lo[axis] - lo[axis]);
            index const skipped = max_of<index>(from, 0);
            index const end = min_of<index>(from + other.size[axis], size[axis]);
            lo[axis] += static_cast<std::uint32_t>(skipped);
            size[axis] = static_cast<std::uint32_t>(max_of<index>(end - skipped, 0));
        }
    }

    /// For the lanes that start at `corner + by`. Only `Axes` are tested.
    template <axis_set Axes, int LaneAxis = 0>
    [[gnu::always_inline]] constexpr lane_mask mask_at(short_point<Rank> const& corner, offset<Rank> const& by) const {
        lane_mask result = lane_mask::everywhere();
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

/// A guard for each member of a composite.
template <int Rank, int Count>
struct guard_list {
    guard<Rank> of[Count];
};

template <int Rank>
struct guard_list<Rank, 0> {};

/// Where a register tile lies among its kernel's guards.
template <int Rank, int Count>
struct tile_position {
    guard_list<Rank, Count> const& guards;
    short_point<Rank> corner;

    constexpr tile_position(guard_list<Rank, Count> const& all, point<Rank> const& first)
        : guards(all), corner(shortened(first)) {}
};

template <int Rank>
struct tile_position<Rank, 0> {
    constexpr tile_position(guard_list<Rank, 0> const&, point<Rank> const&) {}
};

}  // namespace isotach::detail
