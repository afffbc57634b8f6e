// The nodes of a job that the host computes: those that the pass `uniforms` made, and the plain numbers that they need.
#pragma once

#include <isotach/transform/uniforms.hpp>

#include <utility>

namespace isotach::detail {

template <class Value>
struct given_accessor {
    Value held;

    template <class... Shifts>
    constexpr Value operator()(Shifts...) const {
        return held;
    }
};

template <class Value>
given_accessor(Value) -> given_accessor<Value>;

template <class TypedGraph, bool = TypedGraph::graph.has(node_kind::uniform)>
struct host_values {
    constexpr explicit host_values(auto const&) {}
};

template <class TypedGraph>
class host_values<TypedGraph, true> {
    using program_graph_type = typename TypedGraph::program_graph_type;
    static constexpr auto const& graph = TypedGraph::graph;
    template <int Node>
    using element = typename TypedGraph::template element<Node>;

public:
    /// The program's arguments are the last of `members`.
    template <class... Members>
    explicit host_values(tuple<Members...> const& members) {
        [&]<int... Node>(std::integer_sequence<int, Node...>) {
            [[maybe_unused]] int const in_order[] = {(compute<Node>(members), 0)...};
        }(std::make_integer_sequence<int, graph.size>{});
    }

    template <int Node>
    element<Node> of() const {
        return {std::in_place, held_[Node].template as<typename element<Node>::storage>()};
    }

private:
    template <int Node>
    static constexpr bool is_uniform = variability_of<TypedGraph>.of[Node] != variability::per_point;

    template <int Node>
    auto accessor() const {
        if constexpr (is_uniform<Node>)
            return given_accessor<element<Node>>{of<Node>()};
        else
            return typed_accessor<value_for<element<Node>, one_lane>>{};
    }

    template <int Stage, int... In>
    auto results(std::integer_sequence<int, In...>) const {
        return body_of<program_graph_type, Stage>{}(accessor<input_at<program_graph_type, Stage, In>>()...);
    }

    template <int Node, class... Members>
    void compute([[maybe_unused]] tuple<Members...> const& members) {
        constexpr auto node = node_at<program_graph_type, Node>;
        [[maybe_unused]] auto const hold = [&](element<Node> const& computed) {
            if constexpr (is_uniform<Node>) held_[Node] = constant_number::of(computed.data);
        };
        if constexpr (!is_uniform<Node>)
            return;
        else if constexpr (node.kind == node_kind::argument)
            hold(*item<sizeof...(Members) - graph.arguments + Node>(members).cursor);
        else if constexpr (node.kind == node_kind::stage || node.kind == node_kind::uniform)
            hold(component<Node - node.stage>(results<node.stage>(inputs_of<program_graph_type, node.stage>{})));
        else
            hold(literal<program_graph_type, Node>::number);
    }

    constant_number held_[graph.size];
};

}  // namespace isotach::detail
