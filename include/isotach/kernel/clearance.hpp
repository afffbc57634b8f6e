// How far a block can move along its rows while no fence and no `first` or `last` piece touches it. Between the ends
// of a column it then runs without tests, as straight code.
#pragma once

#include <isotach/kernel/blocked.hpp>
#include <isotach/kernel/fence.hpp>
#include <isotach/sid/concept.hpp>

#include <climits>
#include <utility>

namespace isotach::detail {

template <class Blocked, class Arguments>
class clearance {
    using placing_type = placing<Arguments::rank, Blocked::fence_count>;
    static constexpr int axis = Blocked::row_axis;

    static constexpr int node_of(int member) {
        return Blocked::contents.loaded[greater(member - Blocked::target_count, 0)];
    }

public:
    template <int M>
    static constexpr bool has_load_steps =
        M >= Blocked::target_count && Blocked::order.is_preloaded(Blocked::program::graph.nodes[node_of(M)].stage);

    [[gnu::always_inline]] constexpr clearance(typename Arguments::cursor_type const& cursor,
                                               placing_type const& place) {
        narrow(cursor, place, std::make_integer_sequence<int, Arguments::size>{});
    }

    /// Whether the block that lies `rows` further can take its load steps, or its other steps and stores.
    constexpr bool to_load(int rows) const { return loads_.lo <= rows && rows < loads_.hi; }
    constexpr bool to_finish(int rows) const { return rest_.lo <= rows && rows < rest_.hi; }

    /// The box around the points of member `M` that a block touches.
    template <int M>
    static constexpr extent<Arguments::rank> points() {
        if constexpr (M < Blocked::target_count)
            return Blocked::order.shape.template points<Arguments::rank>();
        else
            return Blocked::order.bounds(Blocked::program::graph.nodes[node_of(M)].stage);
    }

private:
    template <int... M>
    [[gnu::always_inline]] constexpr void narrow(typename Arguments::cursor_type const& cursor,
                                                 placing_type const& place, std::integer_sequence<int, M...>) {
        (narrow<M>(item<M>(cursor.each), place), ...);
    }

    template <int M, class Cursor>
    [[gnu::always_inline]] constexpr void narrow([[maybe_unused]] Cursor const& cursor,
                                                 [[maybe_unused]] placing_type const& place) {
        constexpr auto node = Blocked::program::graph.nodes[node_of(M)];
        constexpr auto touched = points<M>();
        constexpr bool is_target = M < Blocked::target_count;
        if constexpr ((is_target || node.is_array()) && number<element_at<Cursor>>) {
            constexpr axis_set fenced = Blocked::fenced.of[M];
            opening const lowest = place.fences.of[M].template open_at<fenced, axis>(place.corner, touched.lo);
            opening const highest = place.fences.of[M].template open_at<fenced, axis>(place.corner, touched.hi);
            interval<int>& span = has_load_steps<M> ? loads_ : rest_;
            span.lo = greater(span.lo, lowest.first());
            span.hi = lowest.on_row && highest.on_row ? lesser(span.hi, highest.last()) : INT_MIN;
        } else if constexpr (!is_target && node.is_end_piece(axis) && node.lo.from == anchor::start) {
            rest_.lo = greater(rest_.lo, static_cast<int>(cursor.size - cursor.at) - touched.lo[axis]);
        } else if constexpr (!is_target && node.is_end_piece(axis)) {
            rest_.hi = lesser(rest_.hi, -static_cast<int>(cursor.at) - touched.hi[axis]);
        }
    }

    interval<int> loads_{INT_MIN, INT_MAX}, rest_{INT_MIN, INT_MAX};
};

}  // namespace isotach::detail
