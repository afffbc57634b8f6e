// The accessors that a stencil's body gets inside a register tile.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/value.hpp>
#include <isotach/kernel/data_read.hpp>
#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/language/bounded.hpp>
#include <isotach/plan/required_points.hpp>
#include <isotach/sid/range_mask.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The guard of member `M`, which is tested along `Axes`.
template <class Position, int M, axis_set Axes>
struct guard_of {
    static constexpr axis_set axes = Axes;
    Position const& place;

    template <int LaneAxis, int Rank>
    [[gnu::always_inline]] constexpr lane_mask mask_at(offset<Rank> const& by) const {
        return place.guards.of[M].template mask_at<Axes, LaneAxis>(place.corner, by);
    }
};

/// For a member that can be read anywhere. `Axes` keeps rows as they are, as a guard would.
template <axis_set Axes>
struct no_guard {
    static constexpr axis_set axes = Axes;
    bool is_clear = false;  // Whether the member is a range that the register tile is known to lie outside.

    constexpr explicit no_guard(auto const&) {}
};

template <class Guard>
inline constexpr bool is_guard = true;
template <axis_set Axes>
inline constexpr bool is_guard<no_guard<Axes>> = false;

/// Reads a member of the kernel's composite; outside its guard, as zeros. It must stay small, or g++ copies it through
/// memory. `LayerLead` is to layers what `lead` is to rows; without layers, their axis is -1.
template <class Domain, class Access, class Member, class Guard, int LayerAxis, int LayerLead, class = this_source>
struct member_reader {
    using lanes = typename Access::lanes;
    using element = typename Member::element_type;
    static constexpr int lane_axis = Access::lane_axis;
    static constexpr bool is_broadcast = !has_axis(Member::axes, lane_axis);

    Access const& access;
    Member const& data;
    typename Member::cursor_type corner;  // At the register tile's first point.
    offset<Domain::rank> at;
    int lead;  // The last row that the register tile's first row reads.
    Guard limits;

    /// The cursor at the register tile's first x on the row of `by`. Rows and layers beyond the domain repeat the last
    /// that exists.
    [[gnu::always_inline]] constexpr auto row_of(offset<Domain::rank> by) const {
        by.along[0] = 0;
        if constexpr (!has_axis(Guard::axes, Access::row_axis)) {
            int& row = by.along[Access::row_axis];
            if (row > lead) row = lead + min_of(row - lead, access.rows - 1);
        }
        if constexpr (LayerAxis > 0 && !has_axis(Guard::axes, max_of(LayerAxis, 0))) {
            int& layer = by.along[LayerAxis];
            if (layer > LayerLead) layer = LayerLead + min_of(layer - LayerLead, access.layers - 1);
        }
        return corner + data.distance(by);
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts... shifts) const {
        if constexpr (!number<element>) {
            return *corner;
        } else if constexpr ((is_data_shift<Shifts> || ...) && (is_common_place<Shifts> && ...)) {
            auto const by = moved<Domain>(at, in_lane<one_lane>(shifts, 0)...);
            auto const entry = entry_in<one_lane>(row_of(by), 0, shifts...);
            return entry.outside < 0 ? load(data.with(entry.cursor), entry.cursor, by)
                                     : value_for<element, lanes>(*corner);
        } else if constexpr (is_broadcast && (is_table_index<Shifts> || ...) &&
                             ((is_table_index<Shifts> || !is_data_shift<Shifts>) && ...)) {
            auto const by = moved<Domain>(at, in_lane<lanes>(shifts, 0)...);
            if constexpr (is_guard<Guard>)
                if (!limits.template mask_at<lane_axis>(by).admits_any(lanes::width))
                    return value_for<element, lanes>(0);
            auto const table = row_of(by) + index{item<0>(data.strides)} * by.along[0];
            return value_for<element, lanes>(std::in_place, lanes::template generate<widened<element>>([&](int lane) {
                                                 return read_in_lane<lanes>(table, lane, shifts...);
                                             }));
        } else if constexpr ((is_data_shift<Shifts> || ...)) {
            return value_for<element, lanes>(std::in_place, lanes::template generate<widened<element>>([&](int lane) {
                                                 auto by = moved<Domain>(at, in_lane<lanes>(shifts, lane)...);
                                                 by.along[lane_axis] += access.lane_to_read(lane);
                                                 if constexpr (is_guard<Guard>)
                                                     if (!limits.template mask_at<lane_axis>(by).admits(0))
                                                         return widened<element>{};
                                                 return read_in_lane<lanes>(
                                                     row_of(by) + index{item<0>(data.strides)} * by.along[0], lane,
                                                     shifts...);
                                             }));
        } else {
            auto const by = moved<Domain>(at, shifts...);
            return load(data, row_of(by), by);
        }
    }

    template <class Array, class Cursor>
    [[gnu::always_inline]] constexpr auto load(Array const& array, Cursor const& row,
                                               offset<Domain::rank> const& by) const {
        if constexpr (is_guard<Guard>)
            return value_for<element, lanes>(
                std::in_place, access.load(array, row, by.along[0], limits.template mask_at<lane_axis>(by)));
        else
            return value_for<element, lanes>(std::in_place, access.load(array, row, by.along[0]));
    }

    /// Lets a piecewise stage branch, where its pieces lie across the lanes.
    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires std::is_same_v<typename Member::cursor_type, range_mask> && is_broadcast
    {
        return !limits.is_clear && *(row_of(at) + index{item<0>(data.strides)} * at.along[0]);
    }
};

/// Reads values that the register tile holds.
template <class Domain, class Value, class = this_source>
struct local_reader {
    Value const* values;
    int place;
    offset<Domain::rank> strides;

    /// What is read at an offset that data decides is never held. But a read of one element of an array is compiled for
    /// all the others too.
    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()([[maybe_unused]] Shifts... shifts) const {
        if constexpr ((is_data_shift<Shifts> || ...))
            return Value{};
        else
            return values[place + dot(moved<Domain>({}, shifts...), strides)];
    }
};

}  // namespace isotach::detail
