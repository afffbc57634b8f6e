// Visitors that compute a stage, and read a program's results, with every read watched.
#pragma once

#include <isotach/backend/checked/point_watch.hpp>
#include <isotach/kernel/stagewise.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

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
        watch.own = ((fault_rank(stage) << point_bits) + ordinal) << read_bits;
        watch.reads = 0;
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
template <class TypedGraph, int Stage, class Arguments>
struct watched_stage {
    using of_unknown_cost = void;
    using program_graph_type = typename TypedGraph::program_graph_type;
    static constexpr int rank = Arguments::rank;

    watched_arguments<Arguments, TypedGraph::graph.body(Stage).arity> all;
    box<rank> stored;
    read_limits<program_graph_type, Stage> limits;
    taints<rank> own[TypedGraph::graph.body(Stage).results];

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        compute({{indices...}}, inputs_of<program_graph_type, Stage>{}, results_of<program_graph_type, Stage>{});
    }

private:
    template <int... In, int... Out>
    constexpr void compute(point<rank> at, std::integer_sequence<int, In...>,
                           std::integer_sequence<int, Out...>) const {
        using body = body_of<program_graph_type, Stage>;
        constexpr scan_order scanning = TypedGraph::graph.scan_order_of(Stage);
        point_watch<rank> watch{all.settings};
        if constexpr (scanning.direction == 0) {
            auto const cursor = all.enter(watch, at);
            auto const result = body{}(limits.template applied<In>(all.template reader<In>(watch, cursor), at)...);
            (store(item<Out>(cursor.each), own[Out][at], at, watch.examined(Out, component<Out>(result))), ...);
        } else {
            using state_type = typename TypedGraph::template result<Stage, tainted_lane>;
            state_type state{};
            for (index left = all.arguments.where.box.size(scanning.axis); left > 0;
                 --left, at[scanning.axis] += scanning.direction) {
                auto const cursor = all.enter(watch, at);
                state = body::template step<true>(state, all.template reader<In>(watch, cursor)...);
                ((component_in<Out>(state) = watch.examined(Out, component<Out>(state))), ...);
                if (stored.contains(at)) (store(item<Out>(cursor.each), own[Out][at], at, component<Out>(state)), ...);
            }
        }
    }

    /// A weak result has one element for all points.
    template <class Element, class T>
    constexpr void store(Element* to, fault_rank& taint, point<rank> const& at, value<T, tainted_lane> result) const {
        if (number<Element> || at == stored.lo) write_element(to, result.data.plain);
        taint = result.data.taint;
    }
};

/// Reads each of a program's results on its box, and leaves the least taint in the record.
template <class Results>
struct watched_results {
    watched_arguments<Results, Results::size> all;
    box<Results::rank> boxes[Results::size];
    bool goes_to_float[Results::size];

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<Results::rank> const at{{indices...}};
        point_watch<Results::rank> watch{all.settings};
        auto const cursor = all.enter(watch, at);
        fault_rank least = no_fault;
        [&]<int... N>(std::integer_sequence<int, N...>) {
            ((boxes[N].contains(at)
                  ? void(least = min_of(least, taint_of(watch, N, all.template reader<N>(watch, cursor)())))
                  : void()),
             ...);
        }(std::make_integer_sequence<int, Results::size>{});
        if (least != no_fault) lower_shared(all.settings.record->least, least);
    }

private:
    template <class Value>
    constexpr fault_rank taint_of(point_watch<Results::rank> const& watch, int n, Value result) const {
        return goes_to_float[n] ? watch.examined(n, cast<float>(result)).data.taint
                                : watch.examined(n, result).data.taint;
    }
};

}  // namespace isotach::detail
