// The least and the greatest value that each node of a program can have, whatever its fields hold. The host finds them
// by running each body once on intervals. They show whether an integer fits where it is stored or used as an offset.
#pragma once

#include <isotach/core/math.hpp>
#include <isotach/sid/composite.hpp>
#include <isotach/sid/position.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Both ends count. Doubles hold every integer that a type of up to 32 bits could fail to hold.
using value_range = interval<double>;

template <class T>
constexpr value_range range_of_type() {
    using limits = std::numeric_limits<T>;
    if constexpr (real<T>)
        return {-limits::infinity(), limits::infinity()};
    else
        return {static_cast<double>(limits::min()), static_cast<double>(limits::max())};
}

constexpr bool lies_within(value_range inner, value_range outer) {
    return outer.lo <= inner.lo && inner.hi <= outer.hi;
}

constexpr value_range hull(value_range a, value_range b) { return {min_of(a.lo, b.lo), max_of(a.hi, b.hi)}; }

/// Lanes as in core/value.hpp, which hold an interval. That of a real may hold NaN too.
struct range_lane {
    static constexpr int width = 1;
    template <class T>
    using storage = value_range;

    template <class T>
    static constexpr value_range broadcast(T x) {
        return x == x ? value_range{static_cast<double>(x), static_cast<double>(x)} : range_of_type<T>();
    }

    template <class To, class From>
    static constexpr value_range convert(value_range x) {
        if constexpr (std::is_same_v<To, bool> || (!real<To> && !real<From>))
            return wrapped<To>(x);
        else
            return hull(hull(broadcast(convert_number<To>(x.lo)), broadcast(convert_number<To>(x.hi))),
                        real<To> ? broadcast(convert_number<To>(x.lo)) : value_range{});
    }

    template <class T>
    static constexpr value_range select(value_range, value_range a, value_range b) {
        return hull(a, b);
    }

    static constexpr bool any(value_range) { return true; }

    template <class Operation, class T>
    static constexpr value_range compute(value_range a, [[maybe_unused]] value_range b = {}) {
        using namespace operations;  // NOLINT(google-build-using-namespace)
        if constexpr (is_among<Operation, minimum, maximum>)
            return {Operation::on(a.lo, b.lo), Operation::on(a.hi, b.hi)};
        else if constexpr (is_among<Operation, operations::floor, operations::ceil, operations::trunc,
                                    operations::round>)
            return {Operation::on(a.lo), Operation::on(a.hi)};
        else if constexpr (is_among<Operation, negate>)
            return wrapped<T>({-a.hi, -a.lo});
        else if constexpr (is_among<Operation, absolute>)
            return wrapped<T>({0, largest(a)});
        else if constexpr (integer<T> && is_among<Operation, add, subtract, multiply>)
            return wrapped<T>(at_corners<Operation>(a, b));
        else if constexpr (integer<T> && is_among<Operation, divide>)
            return wrapped<T>(b.lo > 0 || b.hi < 0 ? compute<operations::trunc, double>(at_corners<divide>(a, b))
                                                   : value_range{a.lo < 0 || b.lo < 0 ? -largest(a) : 0, largest(a)});
        else if constexpr (integer<T> && is_among<Operation, operations::remainder>)
            return hull({}, {max_of(a.lo, 1 - largest(b)), min_of(a.hi, largest(b) - 1)});
        else
            return range_of_type<typename Operation::template result_type<T>>();
    }

private:
    template <class Operation, class... Listed>
    static constexpr bool is_among = (std::is_same_v<Operation, Listed> || ...);

    static constexpr double largest(value_range x) { return max_of(-x.lo, x.hi); }

    template <class T>
    static constexpr value_range wrapped(value_range x) {
        return lies_within(x, range_of_type<T>()) ? x : range_of_type<T>();
    }

    template <class Operation>
    static constexpr value_range at_corners(value_range a, value_range b) {
        return hull(hull(broadcast(Operation::on(a.lo, b.lo)), broadcast(Operation::on(a.lo, b.hi))),
                    hull(broadcast(Operation::on(a.hi, b.lo)), broadcast(Operation::on(a.hi, b.hi))));
    }
};

/// What is known of a node. A weak one is known exactly.
struct known_values {
    value_range range{};
    std::int64_t whole = 0;

    template <class Operand>
    static constexpr known_values of(Operand const& x) {
        if constexpr (number<Operand>)
            return {range_lane::broadcast(x), real<Operand> ? 0 : static_cast<std::int64_t>(x)};
        else if constexpr (is_strong<Operand>)
            return {x.data};
        else
            return of(x.data);
    }

    template <class Value>
    constexpr Value as() const {
        if constexpr (is_strong<Value>)
            return {std::in_place, range};
        else if constexpr (real<element_of<Value>>)
            return {std::in_place, static_cast<element_of<Value>>(range.lo)};
        else
            return {std::in_place, static_cast<typename Value::storage>(whole)};
    }
};

/// Those of a member of a composite that is read on `points`.
template <class Member, int Rank>
known_values values_in([[maybe_unused]] Member const& data, [[maybe_unused]] box<Rank> const& points) {
    using element = typename Member::element_type;
    if constexpr (!number<element>) {
        return known_values::of(*data.cursor);
    } else if constexpr (std::is_same_v<typename Member::cursor_type, counter>) {
        int axis = 0;
        while (data.stride_values()[axis] == 0) ++axis;
        return {{static_cast<double>(points.lo[axis]), static_cast<double>(points.hi[axis] - 1)}};
    } else {
        return {range_of_type<element>()};
    }
}

template <class Element, class = this_source>
struct range_reader {
    using result = value_for<Element, range_lane>;
    known_values known;
    bool* may_stray;  // Set if data can take a read of integers past its bound.

    template <class... Shifts>
    constexpr result operator()(Shifts const&... shifts) const {
        if constexpr (number<Element> && !real<Element>) *may_stray |= !(keeps_within(shifts) && ...);
        return known.as<result>();
    }

private:
    template <class Shift>
    static constexpr bool keeps_within([[maybe_unused]] Shift const& given) {
        if constexpr (is_data_shift<Shift>)
            return lies_within(known_values::of(given.amount).range, {Shift::lo, Shift::hi});
        else
            return true;
    }
};

/// Tells a scan's body whether it is on its first level.
struct scan_start {
    bool holds;

    constexpr value<bool, range_lane> operator()() const { return holds; }
    constexpr bool holds_in_all_lanes() const { return holds; }
};

template <class TypedGraph>
class value_ranges {
    using program_graph_type = typename TypedGraph::program_graph_type;
    static constexpr auto const& graph = TypedGraph::graph;

public:
    int straying_stage = -1;  // The first that may read integers past a bound.

    /// The program's arguments are the last of `members`. `regions` has the box on which each node is needed.
    template <class... Members, class Regions>
    [[gnu::noinline]] value_ranges(tuple<Members...> const& members, Regions const& regions) {
        [&]<int... Node>(std::integer_sequence<int, Node...>) {
            [[maybe_unused]] int const in_order[] = {(find<Node>(members, regions), 0)...};
        }(std::make_integer_sequence<int, graph.size>{});
    }

    value_range of(int node) const { return known_[node].range; }

private:
    template <int Node, class... Members, class Regions>
    void find([[maybe_unused]] tuple<Members...> const& members, [[maybe_unused]] Regions const& regions) {
        constexpr auto node = graph.nodes[Node];
        if constexpr (node.kind == node_kind::argument) {
            known_[Node] = values_in(item<sizeof...(Members) - graph.arguments + Node>(members), regions.needed(Node));
        } else if constexpr (node.kind == node_kind::position) {
            auto const points = regions.needed(Node);
            known_[Node] = {{static_cast<double>(points.lo[node.axis]), static_cast<double>(points.hi[node.axis] - 1)}};
        } else if constexpr (node.kind == node_kind::range) {
            known_[Node] = {range_of_type<bool>()};
        } else if constexpr (node.kind == node_kind::level) {
            known_[Node] = known_[node.source];
        } else if constexpr (node.kind != node_kind::stage) {
            known_[Node] = known_values::of(literal<program_graph_type, Node>::number);
        } else if constexpr (node.stage == Node && reaches_of<program_graph_type>.is_computed(Node)) {
            bool may_stray = false;
            auto const results = run_stage<Node>(regions, &may_stray, inputs_of<program_graph_type, Node>{});
            shaped_like<std::remove_const_t<decltype(results)>>([&]<int N>(std::integral_constant<int, N>) {
                return known_[Node + N] = known_values::of(component<N>(results));
            });
            if (may_stray && straying_stage < 0) straying_stage = Node;
        }
    }

    template <int Stage, int N>
    auto reader(bool* may_stray) const {
        constexpr int node = graph.input(Stage, N);
        return range_reader<typename TypedGraph::template element<node>>{known_[node], may_stray};
    }

    template <int Stage, class Regions, int... In>
    auto run_stage(Regions const&, [[maybe_unused]] bool* may_stray, std::integer_sequence<int, In...>) const {
        return body_of<program_graph_type, Stage>{}(reader<Stage, In>(may_stray)...);
    }

    /// A scan is followed level by level. Past a thousand, its state counts as anything.
    template <int Stage, class Regions, int... In>
        requires(TypedGraph::graph.scan_order_of(Stage).direction != 0)
    auto run_stage(Regions const& regions, [[maybe_unused]] bool* may_stray,
                   std::integer_sequence<int, 0, In...>) const {
        using state_type = typename TypedGraph::template result<Stage, range_lane>;
        auto const step = [&](state_type const& previous, bool starts) {
            return body_of<program_graph_type, Stage>::template step<true>(previous, scan_start{starts},
                                                                           reader<Stage, In>(may_stray)...);
        };
        auto const each = [](auto const& range) {
            return shaped_like<state_type>([&]<int N>(std::integral_constant<int, N> n) {
                return component_type<state_type, N>(std::in_place, range(n));
            });
        };
        state_type const any = each([](auto n) { return range_of_type<element_of<component_type<state_type, n>>>(); });
        auto const [lo, hi] = regions.whole_of(graph.input(Stage, 0));
        state_type all = step(any, true);
        for (index level = 1; level < min_of<index>(hi - lo, 1001); ++level) {
            state_type const next = step(level == 1000 ? any : all, false);
            all = each([&](auto n) { return hull(component<n>(all).data, component<n>(next).data); });
        }
        return all;
    }

    known_values known_[graph.size]{};
};

}  // namespace isotach::detail
