// Reads whose place data decides: at a bounded offset, or at an index of a look-up table. Each lane has its own.
#pragma once

#include <isotach/kernel/points.hpp>
#include <isotach/language/lookup_accessor.hpp>
#include <isotach/sid/lookup_cursor.hpp>

#include <cstdint>
#include <limits>

namespace isotach::detail {

template <class Cursor>
struct table_entry {
    Cursor cursor;
    index at = 0;      // The last index that was given, or the one that lies outside.
    int outside = -1;  // The dimension along which an index lies outside the table. The cursor is then not to be read.
};

template <class Lanes, class Table, class Shift>
[[gnu::always_inline]] constexpr void move_to_index(table_entry<typename Table::inner_type>&, Table const&, int,
                                                    Shift const&) {}

template <class Lanes, class Table, int Axis, class Operand>
[[gnu::always_inline]] constexpr void move_to_index(table_entry<typename Table::inner_type>& entry, Table const& table,
                                                    int lane, table_index<Axis, Operand> const& given) {
    if (entry.outside >= 0) return;
    entry.at = amount_in_lane<Lanes>(given.amount, lane);
    if (static_cast<std::uint64_t>(entry.at) - table.indices.lo[Axis] >=
        static_cast<std::uint64_t>(max_of<index>(table.indices.hi[Axis] - table.indices.lo[Axis], 0)))
        entry.outside = Axis;
    else
        entry.cursor = entry.cursor + (entry.at - table.indices.lo[Axis]) * table.strides[Axis];
}

template <class Lanes, class Table, class... Shifts>
[[gnu::always_inline]] constexpr auto entry_in(Table const& table, int lane, Shifts const&... shifts) {
    table_entry<typename Table::inner_type> entry{table.first};
    (move_to_index<Lanes>(entry, table, lane, shifts), ...);
    return entry;
}

/// Whether an offset has passed its bounds in a lane.
template <class Lanes, class Shift>
[[gnu::always_inline]] constexpr bool is_past_bounds([[maybe_unused]] Shift const& given, [[maybe_unused]] int lane) {
    if constexpr (is_data_shift<Shift> && !is_table_index<Shift>) {
        auto const amount = amount_in_lane<Lanes>(given.amount, lane);
        return amount < Shift::lo || amount > Shift::hi;
    } else {
        return false;
    }
}

/// What a lane reads through `cursor`, to which its offsets have led. It is NaN past their bounds, and outside a table.
/// For integers, dispatch has ruled both out.
template <class Lanes, class Cursor, class... Shifts>
[[gnu::always_inline]] constexpr auto read_in_lane(Cursor const& cursor, [[maybe_unused]] int lane,
                                                   Shifts const&... shifts) {
    widened<element_at<Cursor>> read = read_padded(cursor);
    if constexpr (is_lookup_cursor<Cursor>)
        if (auto const entry = entry_in<Lanes>(cursor, lane, shifts...); entry.outside < 0) read = *entry.cursor;
    if constexpr (real<decltype(read)>)
        if ((is_past_bounds<Lanes>(shifts, lane) || ...)) return std::numeric_limits<decltype(read)>::quiet_NaN();
    return read;
}

/// Whether a read's place is the same in all lanes, though it has indices.
template <class Shift>
inline constexpr bool is_common_place = !is_data_shift<Shift>;
template <int Axis, class Operand>
inline constexpr bool is_common_place<table_index<Axis, Operand>> = !is_strong<Operand>;

}  // namespace isotach::detail
