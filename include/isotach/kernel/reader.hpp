// The accessors that a stencil's body gets inside a block.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/value.hpp>
#include <isotach/kernel/fence.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/language/bounded.hpp>
#include <isotach/plan/demand.hpp>
#include <isotach/sid/ruler.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The fence of member `M`, which is tested along `Axes`.
template <class Placing, int M, axis_set Axes>
struct fence_of {
    static constexpr axis_set axes = Axes;
    Placing const& place;

    template <int LaneAxis, int Rank>
    [[gnu::always_inline]] constexpr opening open_at(offset<Rank> const& by) const {
        return place.fences.of[M].template open_at<Axes, LaneAxis>(place.corner, by);
    }
};

/// For a member that can be read anywhere. `Axes` keeps rows as they are, as a fence would.
template <axis_set Axes>
struct no_fence {
    static constexpr axis_set axes = Axes;
    bool is_clear = false;  // Whether the member is a range that the block is known to lie outside.

    constexpr explicit no_fence(auto const&) {}
};

template <class Fence>
inline constexpr bool is_fence = true;
template <axis_set Axes>
inline constexpr bool is_fence<no_fence<Axes>> = false;

/// Reads a member of the kernel's composite; outside its fence, as zeros. It must stay small, or g++ copies it through
/// memory.
template <class Domain, class Access, class Member, class Fence, class = this_source>
struct member_reader {
    using lanes = typename Access::lanes;
    using element = typename Member::element_type;
    static constexpr int lane_axis = Access::lane_axis;

    Access const& access;
    Member const& data;
    typename Member::cursor_type const& corner;  // At the block's first point.
    offset<Domain::rank> at;
    int lead;  // The last row that the block's first row reads.
    Fence limits;

    /// The cursor in the block's first column on the row of `by`. Rows beyond the domain repeat the last that exists.
    [[gnu::always_inline]] constexpr auto row_of(offset<Domain::rank> by) const {
        by.along[0] = 0;
        if constexpr (!has_axis(Fence::axes, Access::row_axis)) {
            int& row = by.along[Access::row_axis];
            if (row > lead) row = lead + lesser(row - lead, access.rows - 1);
        }
        return corner + data.distance(by);
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts... shifts) const {
        if constexpr (!number<element>) {
            return *corner;
        } else if constexpr ((is_data_shift<Shifts> || ...)) {
            return value_for<element, lanes>(
                std::in_place, lanes::template generate<widened<element>>([&](int lane) {
                    auto by = moved<Domain>(at, in_lane<lanes>(shifts, lane)...);
                    by.along[lane_axis] += access.lane_to_read(lane);
                    if constexpr (is_fence<Fence>)
                        if (!limits.template open_at<lane_axis>(by).admits(0)) return widened<element>{};
                    return unless_past_bounds<lanes>(
                        read_padded(row_of(by) + index{item<0>(data.strides)} * by.along[0]), lane, shifts...);
                }));
        } else {
            auto const by = moved<Domain>(at, shifts...);
            if constexpr (is_fence<Fence>)
                return value_for<element, lanes>(
                    std::in_place, access.load(data, row_of(by), by.along[0], limits.template open_at<lane_axis>(by)));
            else
                return value_for<element, lanes>(std::in_place, access.load(data, row_of(by), by.along[0]));
        }
    }

    /// Lets a piecewise stage branch, where its pieces lie across the lanes.
    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires std::is_same_v<typename Member::cursor_type, ruler> &&
                 std::is_same_v<typename Member::template stride_type<lane_axis>, no_stride>
    {
        return !limits.is_clear && *(row_of(at) + index{item<0>(data.strides)} * at.along[0]);
    }
};

/// Reads values that the block holds.
template <class Domain, class Value, class = this_source>
struct local_reader {
    Value const* values;
    int place;
    offset<Domain::rank> strides;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()(Shifts... shifts) const {
        return values[place + dot(moved<Domain>({}, shifts...), strides)];
    }
};

}  // namespace isotach::detail
