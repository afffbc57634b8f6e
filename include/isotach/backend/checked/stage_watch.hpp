// Computing a stage with every read watched. A stage runs on a whole box, whose corners may never reach a result, so a
// fault only taints its point. Readers inherit the taint, and it counts once it arrives at a result.
#pragma once

#include <isotach/backend/checked/fault.hpp>
#include <isotach/backend/checked/unwritten.hpp>
#include <isotach/kernel/stagewise.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A fault's rank holds its stage, above this many bits for its point.
inline constexpr int point_bits = 44;

struct stage_record {
    fault_rank least = no_fault;
    data_fault found;
};

/// The least rank of the faults that each point of a node depends on. Only stages have them.
template <int Rank>
struct taints {
    fault_rank* first = nullptr;
    point<Rank> corner, strides;
    bool of_argument = false;

    constexpr fault_rank& operator[](point<Rank> const& at) const {
        index distance = 0;
        for (int axis = 0; axis < Rank; ++axis) distance += (at[axis] - corner[axis]) * strides[axis];
        return first[distance];
    }
};

struct watch_settings {
    stage_record* record;
    fault_rank wanted;  // The fault to describe in the record.
    bool stops_at_nan;
};

/// What happens at one point, or along one column of a scan.
template <int Rank>
struct point_watch {
    watch_settings settings;
    point<Rank> at{};
    fault_rank own = 0;
    fault_rank taint = no_fault;

    [[gnu::noinline]] constexpr void note(data_fault found) {
        if (own == settings.wanted && settings.record->found.kind == fault_kind::none) {
            found.computing = as_any_point(at);
            settings.record->found = found;
        }
    }

    [[gnu::noinline]] constexpr void fail(data_fault const& found) {
        if (taint != no_fault) return;
        // A value that was not finite is no fault until the result is not.
        if (own == settings.wanted && found.kind != fault_kind::makes_non_finite) settings.record->found = {};
        note(found);
        taint = own;
    }

    template <class Operand>
    constexpr void check_result([[maybe_unused]] int number, [[maybe_unused]] Operand const& result) {
        if constexpr (real<element_of<Operand>>) check_real(number, stored_as<double, one_lane>(result));
    }

    [[gnu::noinline]] constexpr void check_real(int number, double value) {
        if (settings.stops_at_nan && is_non_finite(value))
            fail({.kind = fault_kind::makes_non_finite, .source = number, .value = value});
    }
};

template <class Domain, class Member>
struct watched_reader {
    static constexpr int rank = Domain::rank;

    Member here;
    point_watch<rank>* watch;
    taints<rank> const* behind;
    int input;

    using result = value_for<typename Member::element_type, one_lane>;

    template <class... Shifts>
    constexpr result operator()(Shifts... shifts) const {
        auto const by = moved<Domain>({}, in_lane<one_lane>(shifts, 0)...);
        return (is_within_bounds(shifts, by) && ...) ? read(by) : result(false);
    }

private:
    constexpr point<rank> place_of(offset<rank> const& by) const {
        point<rank> element = watch->at;
        for (int axis = 0; axis < rank; ++axis) element[axis] += by[axis];
        return element;
    }

    /// Not inlined, which keeps the checked backend quick to compile.
    [[gnu::noinline]] constexpr result read(offset<rank> by) const {
        point<rank> const element = place_of(by);
        auto const cursor = here.cursor + here.distance(by);
        if (behind->first != nullptr) watch->taint = lesser(watch->taint, (*behind)[element]);
        if constexpr (std::is_pointer_v<typename Member::cursor_type>)
            if (behind->of_argument && mark_at(cursor) != mark::none) {
                watch->fail({fault_kind::never_written, input, as_any_point(element)});
                return result(false);
            }
        result const value = read_element(cursor);
        if (behind->of_argument && is_non_finite(value.data))
            watch->note(
                {fault_kind::reads_non_finite, input, as_any_point(element), 0, 0, 0, static_cast<double>(value.data)});
        return value;
    }

    /// `by` leads to the element that the other backends read.
    template <class Shift>
    constexpr bool is_within_bounds([[maybe_unused]] Shift const& given,
                                    [[maybe_unused]] offset<rank> const& by) const {
        if constexpr (is_data_shift<Shift>) {
            constexpr int axis = Domain::template axis<typename Shift::dimension_type>;
            index const amount = stored_as<index, one_lane>(given.amount);
            if constexpr (axis >= 0)
                if (amount < Shift::lo || amount > Shift::hi) {
                    point<rank> nearest = place_of(by);
                    index const start = nearest[axis] - (amount < Shift::lo ? Shift::lo : Shift::hi);
                    nearest[axis] = operations::add::on(start, amount);
                    watch->fail({fault_kind::out_of_range, input, as_any_point(nearest), axis, start + Shift::lo,
                                 start + Shift::hi + 1});
                    return false;
                }
        }
        return true;
    }
};

/// What the two visitors below share. `Arguments` has `Inputs` members that are read, at its end.
template <class Arguments, int Inputs>
struct watched_arguments {
    static constexpr int rank = Arguments::rank;

    Arguments arguments;
    watch_settings settings;
    int stage;
    taints<rank> of_inputs[Inputs + 1];

    /// Moves the watch to a point, and returns the cursor there.
    constexpr auto enter(point_watch<rank>& watch, point<rank> const& at) const {
        auto const by = at - arguments.where.box.lo;
        index ordinal = 0;
        for (int axis = rank - 1; axis >= 0; --axis) ordinal = ordinal * arguments.where.box.size(axis) + by[axis];
        watch.at = at;
        watch.own = (fault_rank(stage) << point_bits) + ordinal;
        return arguments.at(by);
    }

    template <int N>
    constexpr auto reader(point_watch<rank>& watch, typename Arguments::cursor_type const& cursor) const {
        constexpr int m = Arguments::size - Inputs + N;
        return watched_reader<typename Arguments::domain_type, typename Arguments::template member_type<m>>{
            {item<m>(cursor.each), item<m>(arguments.members).strides}, &watch, of_inputs + N, N};
    }
};

/// As `stage_visitor`.
template <class Typed, int Stage, class Arguments>
struct watched_stage {
    using captured_type = typename Typed::captured_type;
    static constexpr int rank = Arguments::rank;

    watched_arguments<Arguments, Typed::graph.body(Stage).arity> all;
    box<rank> stored;
    taints<rank> own;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        compute({{indices...}}, inputs_of<captured_type, Stage>{}, results_of<captured_type, Stage>{});
    }

private:
    template <int... In, int... Out>
    constexpr void compute(point<rank> at, std::integer_sequence<int, In...>,
                           std::integer_sequence<int, Out...>) const {
        using body = body_of<captured_type, Stage>;
        constexpr course way = Typed::graph.course_of(Stage);
        point_watch<rank> watch{all.settings};
        auto const finish = [&](auto const& cursor, auto const& result) {
            (watch.check_result(Out, component<Out>(result)), ...);
            if (!stored.contains(at)) return;
            (write_element(item<Out>(cursor.each), component<Out>(result)), ...);
            own[at] = watch.taint;
        };
        if constexpr (way.direction == 0) {
            auto const cursor = all.enter(watch, at);
            finish(cursor, body{}(all.template reader<In>(watch, cursor)...));
        } else {
            typename Typed::template result<Stage, one_lane> state{};
            for (index left = all.arguments.where.box.size(way.axis); left > 0; --left, at[way.axis] += way.direction) {
                auto const cursor = all.enter(watch, at);
                state = body::template step<true>(state, all.template reader<In>(watch, cursor)...);
                finish(cursor, state);
            }
        }
    }
};

/// Reads each of a program's results on its box, and leaves the least taint in the record.
template <class Results>
struct watched_results {
    watched_arguments<Results, Results::size> all;
    box<Results::rank> boxes[Results::size];

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<Results::rank> const at{{indices...}};
        point_watch<Results::rank> watch{all.settings};
        auto const cursor = all.enter(watch, at);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            ((boxes[N].contains(at) ? watch.check_result(N, all.template reader<N>(watch, cursor)()) : void()), ...);
        }(std::make_integer_sequence<int, Results::size>{});
        if (watch.taint != no_fault) lower_shared(all.settings.record->least, watch.taint);
    }
};

}  // namespace isotach::detail
