// Integers have no NaN to show that something went wrong. So an operation is refused if its types, numbers and
// positions would let one overflow an output, or let data take a read of integers past its bound. Others compile none
// of this.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/reducers.hpp>
#include <isotach/kernel/value_ranges.hpp>

#include <limits>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Whether an output of type `T` may fail to hold an element. A weak integer has 64 bits.
template <class T, class Element>
constexpr bool may_narrow() {
    if constexpr (real<T> || real<element_of<Element>>)
        return false;
    else if constexpr (number<Element>)
        return !holds_all<T, Element>;
    else
        return !holds_all<T, typename Element::storage>;
}

/// The integers that a type holds without gaps.
template <class T>
constexpr value_range integers_of() {
    constexpr double most = 2 / double{std::numeric_limits<std::conditional_t<real<T>, T, double>>::epsilon()};
    return real<T> ? value_range{-most, most} : range_of_type<T>();
}

[[gnu::noinline]] inline void require_held(value_range found, value_range held, label const& output,
                                           char const* way_out, call_site site) {
    if (lies_within(found, held)) return;
    if (found.lo == found.hi)
        refuse(site, "%s holds integers from %.0f to %.0f, but is given %.0f; use a wider type", output.spelled().text,
               held.lo, held.hi, found.lo);
    refuse(site, "%s holds integers from %.0f to %.0f, but its values can go from %.0f to %.0f; use a wider type%s",
           output.spelled().text, held.lo, held.hi, found.lo, found.hi, way_out);
}

inline constexpr char const* cast_or_clamp = ", or isotach::cast or isotach::clamp in a stencil";

template <class TypedGraph>
constexpr bool reads_integers_by_data() {
    bool found = false;
    auto const& graph = TypedGraph::graph;
    for (int stage = 0; stage < graph.size; ++stage)
        for (int n = 0; graph.is_stage(stage) && n < graph.body(stage).arity; ++n)
            found |= graph.body(stage).inputs[n].is_moved_by_data && !TypedGraph::is_real[graph.input(stage, n)];
    return found;
}

/// Calls `check(ranges)` if it `IsWanted`.
template <class TypedGraph, bool IsWanted, class Members, class Regions, class Check>
void with_ranges([[maybe_unused]] Members const& members, [[maybe_unused]] Regions const& regions,
                 [[maybe_unused]] call_site site, [[maybe_unused]] Check const& check) {
    if constexpr (IsWanted || reads_integers_by_data<TypedGraph>()) {
        value_ranges<TypedGraph> const ranges(members, regions);
        if (int const stage = ranges.straying_stage; stage >= 0)
            refuse(site,
                   "%s reads integers at a bounded offset that can pass its bounds, and they have no NaN to show "
                   "that; write bounded<Lo, Hi>(isotach::clamp(n, Lo, Hi)), or read a field of reals",
                   spell_stage(TypedGraph::graph, stage).c_str());
        check(ranges);
    }
}

/// For a program whose results are stored in elements of the types `T`. `called(n)` names an output.
template <class TypedGraph, class... T, class Members, class Regions, class Called>
void check_integers(Members const& members, Regions const& regions, Called const& called, call_site site) {
    [&]<int... N>(std::integer_sequence<int, N...>) {
        constexpr bool any =
            (may_narrow<
                 T, typename TypedGraph::template element<result_at<typename TypedGraph::program_graph_type, N>>>() ||
             ...);
        with_ranges<TypedGraph, any>(members, regions, site, [&](auto const& ranges) {
            ((real<T> ? void()
                      : require_held(ranges.of(result_at<typename TypedGraph::program_graph_type, N>),
                                     range_of_type<T>(), called(N), cast_or_clamp, site)),
             ...);
        });
    }(std::make_integer_sequence<int, sizeof...(T)>{});
}

// The range of a part of a reducer's result, from that of the values and the number of points.

template <int Part, class Result, class T>
value_range part_range(plain_reducer<Result, adding, T> const& reducer, value_range values, double points) {
    auto const initial = static_cast<double>(reducer.initial);
    return {initial + min_of(values.lo * points, 0.0), initial + max_of(values.hi * points, 0.0)};
}

/// Without an initial value, the result for no points saturates.
template <int Part, class T, bool Greatest>
value_range part_range(plain_reducer<T, extreme<Greatest>> const& reducer, value_range values, double) {
    return reducer.initial == reducer.start() ? values : hull(values, range_lane::broadcast(reducer.initial));
}

template <int Part, class T, bool Greatest, class Reduced>
value_range part_range(position_reducer<T, Greatest, Reduced> const& reducer, value_range, double points) {
    if (points == 0) return {};
    return {static_cast<double>(reducer.points.lo[Part]), static_cast<double>(reducer.points.hi[Part] - 1)};
}

template <int Part, class Reducer>
value_range part_range(Reducer const&, value_range, double) {
    return range_of_type<type_at<typename Reducer::part_types, Part>>();
}

/// A position must be exact in a real output too.
template <class Wired, int Part, class T>
inline constexpr bool may_narrow_part =
    Wired::needs_ordinal ? !holds_all<T, index> : may_narrow<T, type_at<typename Wired::part_types, Part>>();

/// Calls `visit(reducer number, part number, output number)` for each part, and returns whether any call gave true.
template <class Reducers, class Visit>
constexpr bool any_part(Visit const& visit) {
    return [&]<int... R>(std::integer_sequence<int, R...>) {
        auto const of_reducer = [&]<int N, int... Part>(std::integral_constant<int, N> reducer,
                                                        std::integer_sequence<int, Part...>) {
            return (visit(reducer, std::integral_constant<int, Part>{},
                          std::integral_constant<int, Reducers::template first_part<N> + Part>{}) ||
                    ...);
        };
        return (of_reducer(std::integral_constant<int, R>{},
                           std::make_integer_sequence<int, component_type<decltype(Reducers::each), R>::parts>{}) ||
                ...);
    }(std::make_integer_sequence<int, component_count<decltype(Reducers::each)>>{});
}

/// For reducers that each take `points` values of the program, and whose parts are stored in elements of the types `T`.
template <class TypedGraph, class... T, class Members, class Regions, class Reducers, class Called>
void check_integer_parts(Members const& members, Regions const& regions, Reducers const& all, double points,
                         Called const& called, call_site site) {
    using types = mp::mp_list<T...>;
    using wired = decltype(Reducers::each);
    constexpr bool any = any_part<Reducers>(
        [](auto r, auto part, auto n) { return may_narrow_part<component_type<wired, r>, part, type_at<types, n>>; });
    with_ranges<TypedGraph, any>(members, regions, site, [&](auto const& ranges) {
        any_part<Reducers>([&](auto r, auto part, auto n) {
            using one = component_type<wired, r>;
            if constexpr (may_narrow_part<one, part, type_at<types, n>>)
                require_held(part_range<part>(static_cast<typename one::reducer_type const&>(item<r>(all.each)),
                                              ranges.of(TypedGraph::graph.results[one::first]), points),
                             integers_of<type_at<types, n>>(), called(n),
                             one::needs_ordinal ? "" : ", or isotach::clamp in the program", site);
            return false;
        });
    });
}

}  // namespace isotach::detail
