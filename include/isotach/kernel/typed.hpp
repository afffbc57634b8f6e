// The element type of every node of a program, given those of its arguments.
#pragma once

#include <isotach/language/capture.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// An accessor that only has a type. It also stands for an input that a body never reads.
template <class Value>
struct typed_accessor {
    template <class... Shifts>
    constexpr Value operator()(Shifts...) const {
        return 0;
    }
};

/// A number that is written in a program.
template <class Captured, int Node>
struct literal {
    static constexpr auto number = [] {
        constexpr auto node = Captured::graph.nodes[Node];
        if constexpr (node.kind == node_kind::real_number)
            return node.real_value;
        else if constexpr (node.kind == node_kind::integer_number)
            return static_cast<int>(node.integer_value);
        else if constexpr (node.kind == node_kind::truth)
            return node.integer_value != 0;
        else
            return node.integer_value;
    }();
};

template <class Captured, int Stage>
using inputs_of = std::make_integer_sequence<int, Captured::graph.body(Stage).arity>;

template <class Captured, int Stage>
using results_of = std::make_integer_sequence<int, Captured::graph.body(Stage).results>;

template <class Captured, class Arguments, int Node, node_kind Kind = Captured::graph.nodes[Node].kind>
struct node_element {
    using type = weak_value<std::remove_const_t<decltype(literal<Captured, Node>::number)>>;
};

template <class Captured, class Arguments, int Node>
struct node_element<Captured, Arguments, Node, node_kind::argument> {
    using type = mp::mp_at_c<Arguments, Node>;
};

template <class Captured, class Arguments, int Node>
struct node_element<Captured, Arguments, Node, node_kind::position> {
    static_assert(Captured::graph.nodes[Node].integer_value >= 0,
                  "isotach: the program takes a position along a dimension that the run's domain lacks");
    using type = int;
};

template <class Captured, class Arguments, int Stage, class Inputs = inputs_of<Captured, Stage>>
struct stage_result;

template <class Captured, class Arguments, int Stage, int... N>
struct stage_result<Captured, Arguments, Stage, std::integer_sequence<int, N...>> {
    using type = decltype(body_of<Captured, Stage>{}(
        typed_accessor<value_for<typename node_element<Captured, Arguments, Captured::graph.input(Stage, N)>::type,
                                 one_lane>>{}...));
};

template <class Captured, class Arguments, int Node>
struct node_element<Captured, Arguments, Node, node_kind::stage> {
    static constexpr int stage = Captured::graph.nodes[Node].stage;
    using result =
        decltype(component<Node - stage>(std::declval<typename stage_result<Captured, Arguments, stage>::type>()));
    using type = std::conditional_t<is_strong<result>, element_of<result>, weak_value<element_of<result>>>;
};

/// A captured program whose arguments have the elements in the list `Arguments`. An element is a number, or a weak
/// value for a node that is the same everywhere.
template <class Captured, class Arguments, class Nodes = std::make_integer_sequence<int, Captured::graph.size>>
struct typed;

template <class Captured, class Arguments, int... Node>
struct typed<Captured, Arguments, std::integer_sequence<int, Node...>> : Captured {
    using captured_type = Captured;
    // Going through the nodes in order keeps instantiation shallow, however long the program.
    using elements = mp::mp_list<typename node_element<Captured, Arguments, Node>::type...>;
    template <int N>
    using element = mp::mp_at_c<elements, N>;
    static constexpr index element_bytes[sizeof...(Node)] = {sizeof(element<Node>)...};
    static constexpr bool is_weak[sizeof...(Node)] = {!number<element<Node>>...};
};

/// Whether an element holds reals.
template <class Element>
inline constexpr bool holds_reals = real<element_of<Element>>;

}  // namespace isotach::detail
