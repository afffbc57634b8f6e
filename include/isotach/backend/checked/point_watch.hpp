// The accessors that a stencil gets on the checked backend, and what they find at one point.
#pragma once

#include <isotach/backend/checked/taint.hpp>
#include <isotach/backend/checked/unwritten.hpp>
#include <isotach/core/arithmetic.hpp>
#include <isotach/kernel/data_read.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/language/route.hpp>
#include <isotach/sid/range_mask.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A fault's rank holds its stage, then its point, and then which of that point's reads it is.
inline constexpr int point_bits = 38, read_bits = 10;

struct stage_record {
    fault_rank least = no_fault;
    data_fault found;
};

struct watch_settings {
    stage_record* record;
    fault_rank wanted;  // The fault to describe in the record.
    bool stops_at_nan;
};

/// The members that are not inlined here keep the checked backend quick to compile.
template <int Rank>
struct point_watch {
    static constexpr int after_reads = (1 << read_bits) - 1;

    watch_settings settings;
    point<Rank> at{};
    fault_rank own = 0;
    int reads = 0;
    fault_rank of_weak_inputs = no_fault;  // Their values cannot carry a taint, so every result gets it.

    /// Returns the fault's rank. Of those that share one, the first is described.
    [[gnu::noinline]] constexpr fault_rank fail(int when, data_fault found) const {
        fault_rank const rank =
            own + when +
            (found.kind == fault_kind::out_of_range || found.kind == fault_kind::out_of_table ? droppable : 0);
        if (rank == settings.wanted && settings.record->found.kind == fault_kind::none) {
            found.computing = as_any_point(at);
            settings.record->found = found;
        }
        return rank;
    }

    constexpr fault_rank fail_read(data_fault const& found) { return fail(min_of(reads++, after_reads - 1), found); }

    /// A result with its own taint, if it is the first that is not finite.
    template <class Operand>
    constexpr auto examined(int number, Operand const& result) const {
        value<element_of<Operand>, tainted_lane> both(result);
        both.data.taint = examined(number, static_cast<double>(both.data.plain), both.data.taint);
        return both;
    }

private:
    [[gnu::noinline]] constexpr fault_rank examined(int number, double plain, fault_rank taint) const {
        taint = min_of(taint, of_weak_inputs);
        if (taint != no_fault || !settings.stops_at_nan || !is_non_finite(plain)) return taint;
        return fail(after_reads, {.kind = fault_kind::makes_non_finite, .source = number, .value = plain});
    }
};

template <class Domain, class Member, class = this_source>
struct watched_reader {
    static constexpr int rank = Domain::rank;
    using element = typename Member::element_type;
    using result = value_for<element, tainted_lane>;

    Member here;
    point_watch<rank>* watch;
    taints<rank> const* behind;
    int input;

    template <class... Shifts>
    constexpr result operator()(Shifts... shifts) const {
        if (!takes_place<Domain>(watch->at, shifts...)) return result(0);
        auto const by = offset_from<Domain, tainted_lane>(watch->at, shifts...);
        fault_rank taint = no_fault;
        ((taint = min_of(taint, taint_of(shifts, by))), ...);
        auto const cursor = here.cursor + here.distance(by);
        if constexpr (is_lookup_cursor<typename Member::cursor_type>) {
            auto const entry = entry_in<tainted_lane>(cursor, 0, shifts...);
            if (taint == no_fault && entry.outside >= 0)
                taint = watch->fail_read({.kind = fault_kind::out_of_table,
                                          .source = input,
                                          .element = {{entry.at}},
                                          .lo = cursor.indices.lo[entry.outside],
                                          .hi = cursor.indices.hi[entry.outside]});
            point<rank> place = place_of(by);
            if (behind->looked_up >= 0) place[behind->looked_up] = entry.at;
            return read(entry.cursor, place, taint);
        } else {
            return read(cursor, place_of(by), taint);
        }
    }

    /// As `point_reader`'s. A connectivity has been checked.
    template <class... Shifts>
    constexpr value<int, uniform> entry(Shifts... shifts) const {
        return *(here.cursor + here.distance(offset_from<Domain, tainted_lane>(watch->at, shifts...)));
    }

    /// Lets a piecewise stage branch, so that a piece reads only where it applies.
    constexpr bool holds_in_all_lanes() const
        requires std::is_same_v<typename Member::cursor_type, range_mask>
    {
        return *here.cursor;
    }

private:
    constexpr point<rank> place_of(offset<rank> const& by) const {
        point<rank> place = watch->at;
        for (int axis = 0; axis < rank; ++axis) place[axis] += by[axis];
        return place;
    }

    /// The read is skipped if its offset has a `taint`.
    template <class Cursor>
    [[gnu::noinline]] constexpr result read(Cursor cursor, point<rank> const& place, fault_rank taint) const {
        if (taint == no_fault && behind->first != nullptr) taint = (*behind)[place];
        if constexpr (!number<element>) {
            watch->of_weak_inputs = min_of(watch->of_weak_inputs, taint);
            return noted(*cursor, place);
        } else {
            if constexpr (addressable<Cursor>)
                if (taint == no_fault && behind->of_argument && mark_at(&*cursor) != mark::none)
                    taint = watch->fail_read({fault_kind::never_written, input, as_any_point(place)});
            return {std::in_place,
                    {taint == no_fault ? noted(read_element(cursor), place).data : widened<element>{}, taint}};
        }
    }

    /// An input that is not finite is no fault until a result is not, but it is then the better explanation.
    template <class Value>
    constexpr Value noted(Value given, point<rank> const& place) const {
        if (behind->of_argument && is_non_finite(given.data))
            watch->fail(watch->after_reads, {.kind = fault_kind::reads_non_finite,
                                             .source = input,
                                             .element = as_any_point(place),
                                             .value = static_cast<double>(given.data)});
        return given;
    }

    /// `by` leads to the element that the other backends read.
    template <class Shift>
    constexpr fault_rank taint_of([[maybe_unused]] Shift const& given, [[maybe_unused]] offset<rank> const& by) const {
        if constexpr (is_table_index<Shift>) {
            return stored_as<index, tainted_lane>(given.amount).taint;
        } else if constexpr (is_data_shift<Shift> && Domain::template has<typename Shift::dimension_type>) {
            constexpr int axis = Domain::template axis<typename Shift::dimension_type>;
            auto const [amount, taint] = stored_as<index, tainted_lane>(given.amount);
            if (taint != no_fault || (amount >= Shift::lo && amount <= Shift::hi)) return taint;
            point<rank> place = place_of(by);
            index const start = place[axis] - (amount < Shift::lo ? Shift::lo : Shift::hi);
            place[axis] = operations::add::on(start, amount);
            return watch->fail_read(
                {fault_kind::out_of_range, input, as_any_point(place), axis, start + Shift::lo, start + Shift::hi + 1});
        } else {
            return no_fault;
        }
    }
};

}  // namespace isotach::detail
