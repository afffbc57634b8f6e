// Work on single points: a serial loop over a box, and reading and writing an element through a cursor.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/value.hpp>
#include <isotach/sid/blocks.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <int Rank, class Visit>
[[gnu::always_inline]] constexpr void visit_point(point<Rank> const& at, Visit const& visit) {
    [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
        visit(at.along[Axis]...);
    }(std::make_integer_sequence<int, Rank>{});
}

/// Moves to the next point of `bounds` along the axes from `first` on, except `skipped`. False after the last.
template <int Rank>
constexpr bool advance_in(box<Rank> const& bounds, point<Rank>& at, int first, int skipped = -1) {
    for (int axis = first; axis < Rank; ++axis) {
        if (axis == skipped) continue;
        if (++at[axis] < bounds.hi[axis]) return true;
        at[axis] = bounds.lo[axis];
    }
    return false;
}

/// Calls `visit(indices...)` at each point, with axis 0 the fastest.
template <int Rank, class Visit>
void visit_points(box<Rank> const& bounds, Visit const& visit) {
    if constexpr (Rank == 0) {
        visit();
    } else if (!bounds.empty()) {
        point<Rank> at = bounds.lo;
        do {
            for (at[0] = bounds.lo[0]; at[0] < bounds.hi[0]; ++at[0]) visit_point(at, visit);
        } while (advance_in(bounds, at, 1));
    }
}

/// The number at a cursor that may point into padding, where a byte need not be a valid `bool`.
template <class Cursor>
[[gnu::always_inline]] constexpr widened<element_at<Cursor>> read_padded(Cursor const& cursor) {
    if constexpr (addressable<Cursor> && std::is_same_v<element_at<Cursor>, bool>)
        return *reinterpret_cast<unsigned char const*>(&*cursor) != 0;
    else
        return *cursor;
}

template <class Cursor>
[[gnu::always_inline]] constexpr auto read_element(Cursor const& cursor) {
    return value_for<element_at<Cursor>, one_lane>(*cursor);
}

template <class T, class Operand>
[[gnu::always_inline]] constexpr void write_element(T* to, Operand const& from) {
    if constexpr (number<T>)
        *to = static_cast<T>(stored_as<T, one_lane>(from));
    else
        *to = from;
}

template <class T, class Operand>
[[gnu::always_inline]] constexpr void write_element(block_cursor<T> const& to, Operand const& from) {
    write_element(&*to, from);
}

/// A visitor that copies the second half of a composite's members to the first half. It reads all before it writes.
template <class Arguments>
struct assignment {
    Arguments arguments;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        constexpr int half = Arguments::size / 2;
        auto const cursor = arguments.at(point<Arguments::rank>{{indices...}} - arguments.where.box.lo);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            tuple const values(read_element(item<half + N>(cursor.each))...);
            (write_element(item<N>(cursor.each), item<N>(values)), ...);
        }(std::make_integer_sequence<int, half>{});
    }
};

template <class Arguments>
assignment(Arguments) -> assignment<Arguments>;

}  // namespace isotach::detail
