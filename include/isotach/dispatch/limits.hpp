// The plain integers at which a run's pieces and levels lie. The host needs them before it knows any region.
#pragma once

#include <isotach/kernel/host_values.hpp>
#include <isotach/plan/regions.hpp>
#include <isotach/sid/concept.hpp>
#include <isotach/transform/merge.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

template <class Value>
constexpr index as_limit(Value const& given) {
    return given.data > 0 && static_cast<index>(given.data) < 0 ? INT64_MAX : static_cast<index>(given.data);
}

/// A node that is the same everywhere. A field gives 0 here, since by their types no such node depends on one.
template <class TypedGraph, int Node, class... Inputs>
constexpr auto plain_value([[maybe_unused]] Inputs const&... inputs) {
    using graph_type = typename TypedGraph::program_graph_type;
    using element = typename TypedGraph::template element<Node>;
    constexpr auto node = TypedGraph::graph.nodes[Node];
    if constexpr (number<element>) {
        return value_for<element, one_lane>(0);
    } else if constexpr (node.kind == node_kind::argument) {
        return element(*item<Node>(tuple<Inputs const*...>(&inputs...))->origin());
    } else if constexpr (node.kind == node_kind::level) {
        return plain_value<TypedGraph, node.source>(inputs...);
    } else if constexpr (node.kind == node_kind::stage) {
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            constexpr int stage = TypedGraph::graph.nodes[Node].stage;
            return element(component<Node - stage>(body_of<graph_type, stage>{}(
                given_accessor{plain_value<TypedGraph, TypedGraph::graph.input(stage, N)>(inputs...)}...)));
        }(inputs_of<graph_type, node.stage>{});
    } else {
        return element(literal<graph_type, Node>::number);
    }
}

/// The values of a graph's `passed_limits`, which no pass changes or reorders.
template <class ProgramGraph, class... Inputs>
constexpr auto limits_in([[maybe_unused]] Inputs const&... inputs) {
    using merged = after_merge<typename ProgramGraph::captured>;
    return [&]<int... N>(std::integer_sequence<int, N...>) {
        using elements = mp::mp_list<element_at<cursor_of<Inputs const>>...>;
        return point<sizeof...(N)>{
            {as_limit(plain_value<typed_graph<merged, elements>, passed_limits<merged>[N]>(inputs...))...}};
    }(std::make_integer_sequence<int, passed_limits<merged>.count>{});
}

}  // namespace isotach::detail
