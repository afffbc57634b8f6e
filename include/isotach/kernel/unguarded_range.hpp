// How far a register tile can move along its rows while no guard and no `first` or `last` piece touches it. Between the
// ends of a column it then runs without tests, as straight code.
#pragma once

#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/tiled_kernel.hpp>
#include <isotach/sid/concept.hpp>

#include <climits>
#include <utility>

namespace isotach::detail {

/// Such a member, as a field at the surface, is often touched on one level alone. So it is always tested.
template <class Tiled, class Arguments, int M>
inline constexpr bool lacks_rows = !has_axis(Arguments::template member_type<M>::axes, Tiled::row_axis);

/// Whether an access that is otherwise unguarded still tests a member. A target is stored at only one index of an axis
/// that it lacks. An input that varies along one axis alone, in a program with pieces along that, is often read in only
/// one of them, as a sponge's profile is.
template <class Tiled, class Arguments, int M>
inline constexpr bool keeps_guard = [] {
    constexpr axis_set axes = Arguments::template member_type<M>::axes;
    if (M < Tiled::target_count) return (member_at<Tiled, M>.guarded_axes & ~axes) != 0;
    for (auto const& node : Tiled::program::graph.nodes)
        if (node.kind == node_kind::range && node.axis >= 0 && only_axis(node.axis) == axes) return true;
    return false;
}();

template <class Tiled, class Arguments>
class unguarded_range {
    using position_type = tile_position<Arguments::rank, Tiled::guard_count>;
    static constexpr int axis = Tiled::row_axis;

    template <int M>
    static constexpr auto source = source_at<Tiled, member_at<Tiled, M>.node>;

public:
    template <int M>
    static constexpr bool has_load_steps = M >= Tiled::target_count && source<M>.is_preloaded;

    [[gnu::always_inline]] constexpr unguarded_range(typename Arguments::cursor_type const& cursor,
                                                     position_type const& place) {
        narrow(cursor, place, std::make_integer_sequence<int, Arguments::size>{});
    }

    constexpr unguarded_range() = default;

    /// Leaves what also suits another column.
    constexpr void narrow_to(unguarded_range const& other) {
        loads_ = {max_of(loads_.lo, other.loads_.lo), min_of(loads_.hi, other.loads_.hi)};
        rest_ = {max_of(rest_.lo, other.rest_.lo), min_of(rest_.hi, other.rest_.hi)};
    }

    /// Whether the register tile that lies `rows` further can take its load steps, or its other steps and stores.
    constexpr bool to_load(int rows) const { return loads_.lo <= rows && rows < loads_.hi; }
    constexpr bool to_finish(int rows) const { return rest_.lo <= rows && rows < rest_.hi; }

    /// The box around the points of member `M` that a register tile touches.
    template <int M>
    static constexpr extent<Arguments::rank> points() {
        if constexpr (M < Tiled::target_count)
            return tile_shape{Tiled::width, Tiled::rows, axis}.points<Arguments::rank>();
        else
            return source<M>.bounds;
    }

private:
    template <int... M>
    [[gnu::always_inline]] constexpr void narrow(typename Arguments::cursor_type const& cursor,
                                                 position_type const& place, std::integer_sequence<int, M...>) {
        (narrow<M>(item<M>(cursor.each), place), ...);
    }

    template <int M, class Cursor>
    [[gnu::always_inline]] constexpr void narrow([[maybe_unused]] Cursor const& cursor,
                                                 [[maybe_unused]] position_type const& place) {
        constexpr auto node = node_at<typename Tiled::program::program_graph_type, member_at<Tiled, M>.node>;
        constexpr auto touched = points<M>();
        [[maybe_unused]] constexpr auto last = touched.last();
        constexpr bool is_target = M < Tiled::target_count;
        if constexpr (lacks_rows<Tiled, Arguments, M>) {
            return;
        } else if constexpr ((is_target || node.is_array()) && number<element_at<Cursor>>) {
            constexpr axis_set guarded_axes = member_at<Tiled, M>.guarded_axes;
            lane_mask const lowest = place.guards.of[M].template mask_at<guarded_axes, axis>(place.corner, touched.lo);
            lane_mask const highest = place.guards.of[M].template mask_at<guarded_axes, axis>(place.corner, last);
            interval<int>& span = has_load_steps<M> ? loads_ : rest_;
            span.lo = max_of(span.lo, lowest.first());
            span.hi = lowest.on_row && highest.on_row ? min_of(span.hi, highest.last()) : INT_MIN;
        } else if constexpr (!is_target && node.is_end_piece(axis) && node.lo.from == anchor::start) {
            rest_.lo = max_of(rest_.lo, static_cast<int>(cursor.size - cursor.at) - touched.lo[axis]);
        } else if constexpr (!is_target && node.is_end_piece(axis)) {
            rest_.hi = min_of(rest_.hi, -static_cast<int>(cursor.at) - last[axis]);
        }
    }

    interval<int> loads_{INT_MIN, INT_MAX}, rest_{INT_MIN, INT_MAX};
};

}  // namespace isotach::detail
