// The element type of every node of a program, given those of its arguments.
#pragma once

#include <isotach/core/type_at.hpp>
#include <isotach/language/capture.hpp>
#include <isotach/language/outline.hpp>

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
template <class ProgramGraph, int Node>
struct literal {
    static constexpr auto number = [] {
        constexpr auto node = node_at<ProgramGraph, Node>;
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

template <class ProgramGraph, int Stage>
using inputs_of = std::make_integer_sequence<int, arity_at<ProgramGraph, Stage>>;

template <class ProgramGraph, int Stage>
using results_of = std::make_integer_sequence<int, result_count_at<ProgramGraph, Stage>>;

template <class ProgramGraph, class Arguments, int Node, node_kind Kind = node_at<ProgramGraph, Node>.kind>
struct node_element {
    using type = weak_value<std::remove_const_t<decltype(literal<ProgramGraph, Node>::number)>>;
};

template <class ProgramGraph, class Arguments, int Node>
struct node_element<ProgramGraph, Arguments, Node, node_kind::argument> {
    using type = type_at<Arguments, Node>;
};

/// Assertions stand in functions, because clang adds errors at each use of a class in which one fails.
template <int Axis>
constexpr bool require_position() {
    static_assert(Axis >= 0, "isotach: the program takes a position along a dimension that the run's domain lacks");
    return true;
}

template <class ProgramGraph, class Arguments, int Node>
struct node_element<ProgramGraph, Arguments, Node, node_kind::position> {
    static_assert(require_position<node_at<ProgramGraph, Node>.axis>());
    using type = int;
};

template <class Element>
inline constexpr bool is_plain_integer = !number<Element> && integer<element_of<Element>>;

/// The host works out where pieces and levels lie, so their limits cannot depend on fields.
template <class ProgramGraph, class Arguments, int Node, int... Limits>
constexpr bool require_limits() {
    static_assert(node_at<ProgramGraph, Node>.axis >= 0,
                  "isotach: the program has a scan, a piece or a level along a dimension that the run's domain lacks");
    static_assert((is_plain_integer<typename node_element<ProgramGraph, Arguments, Limits>::type> && ...),
                  "isotach: the limit of a piece or a level is a plain integer: written in the program, passed to the "
                  "run, or computed from such; for a field, use isotach::where and isotach::position");
    return true;
}

template <class ProgramGraph, class Arguments, int Node>
constexpr bool require_range() {
    constexpr auto node = node_at<ProgramGraph, Node>;
    using flag = typename node_element<ProgramGraph, Arguments, node.lo.distance>::type;
    static_assert(!node.is_switch() || (!number<flag> && std::is_same_v<element_of<flag>, bool>),
                  "isotach: choose takes a condition on plain numbers, such as scheme == 2; for a field, use "
                  "isotach::where");
    if constexpr (node.is_switch())
        return true;
    else
        return require_limits<ProgramGraph, Arguments, Node, node.lo.distance, node.hi.distance>();
}

template <bool HoldsReals>
constexpr bool require_real_table() {
    static_assert(
        HoldsReals,
        "isotach: a look-up table is a field of reals, whose NaN shows an index outside it; cast what it gives");
    return true;
}

template <class ProgramGraph, class Arguments, int Node>
struct node_element<ProgramGraph, Arguments, Node, node_kind::range> {
    static_assert(require_range<ProgramGraph, Arguments, Node>());
    using type = bool;
};

template <class ProgramGraph, class Arguments, int Node>
struct node_element<ProgramGraph, Arguments, Node, node_kind::level>
    : node_element<ProgramGraph, Arguments, node_at<ProgramGraph, Node>.source> {
    static_assert(require_limits<ProgramGraph, Arguments, Node, node_at<ProgramGraph, Node>.lo.distance>());
    static_assert(require_real_table<
                  (!node_at<ProgramGraph, Node>.is_lookup() ||
                   real<typename node_element<ProgramGraph, Arguments, node_at<ProgramGraph, Node>.source>::type>)>());
};

template <class ProgramGraph, class Arguments, int Stage, class Lanes = one_lane,
          class Inputs = inputs_of<ProgramGraph, Stage>>
struct stage_result;

template <class ProgramGraph, class Arguments, int Stage, class Lanes, int... N>
struct stage_result<ProgramGraph, Arguments, Stage, Lanes, std::integer_sequence<int, N...>> {
    using type = decltype(body_of<ProgramGraph, Stage>{}(
        typed_accessor<value_for<typename node_element<ProgramGraph, Arguments, input_at<ProgramGraph, Stage, N>>::type,
                                 Lanes>>{}...));
};

template <class ProgramGraph, class Arguments, int Node, node_kind Kind>
    requires(Kind == node_kind::stage || Kind == node_kind::unused || Kind == node_kind::uniform)
struct node_element<ProgramGraph, Arguments, Node, Kind> {
    static constexpr int stage = node_at<ProgramGraph, Node>.stage;
    using result = component_type<typename stage_result<ProgramGraph, Arguments, stage>::type,
                                  Kind == node_kind::stage ? Node - stage : node_at<ProgramGraph, Node>.component>;
    using type = std::conditional_t<is_strong<result>, element_of<result>,
                                    std::conditional_t<number<result>, weak_value<element_of<result>>, result>>;
};

template <class Elements>
struct element_tables;

template <class... Element>
struct element_tables<mp::mp_list<Element...>> {
    static constexpr bool is_real[sizeof...(Element)] = {real<element_of<Element>>...};
    static constexpr index element_bytes[sizeof...(Element)] = {sizeof(Element)...};
    static constexpr bool is_weak[sizeof...(Element)] = {!number<Element>...};
};

/// Going through the nodes in order keeps instantiation shallow, however long the program.
template <class ProgramGraph, class Arguments, class Nodes = std::make_integer_sequence<int, ProgramGraph::graph.size>>
struct node_elements;

template <class ProgramGraph, class Arguments, int... Node>
struct node_elements<ProgramGraph, Arguments, std::integer_sequence<int, Node...>> {
    using type = mp::mp_list<typename node_element<ProgramGraph, Arguments, Node>::type...>;
};

/// A captured program whose arguments have the elements in the list `Arguments`. An element is a number, or a weak
/// value for a node that is the same everywhere. This type is in the name of every function of a kernel, so it lists
/// no more: g++ 12 is many times slower over names of more than 4096 characters.
template <class ProgramGraph, class Arguments>
struct typed_graph : ProgramGraph, element_tables<typename node_elements<ProgramGraph, Arguments>::type> {
    using program_graph_type = ProgramGraph;
    using argument_elements = Arguments;
    using elements = typename node_elements<ProgramGraph, Arguments>::type;
    template <int N>
    using element = type_at<elements, N>;
    template <int Stage, class Lanes>
    using result = typename stage_result<ProgramGraph, Arguments, Stage, Lanes>::type;
    /// The real type that most nodes have.
    using main_real = std::conditional_t<(mp::mp_count<elements, float>::value > mp::mp_count<elements, double>::value),
                                         float, double>;
};

/// Whether an element holds reals.
template <class Element>
inline constexpr bool holds_reals = real<element_of<Element>>;

}  // namespace isotach::detail
