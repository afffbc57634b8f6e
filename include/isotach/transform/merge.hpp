// The pass that joins the operations of each expression in a program into one stage, as if it were written as a
// stencil. An operation stays a stage if it is named, or if anything but one other operation uses it.
#pragma once

#include <isotach/language/formula.hpp>
#include <isotach/language/nodes.hpp>
#include <isotach/transform/rewriter.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Graph>
struct expressions {
    /// Compilers limit how deeply templates nest, so a longer chain of operations becomes several stages.
    static constexpr int max_depth = 16;

    bool is_kept[Graph::size]{};  // Whether a node is still one afterwards.

    constexpr explicit expressions(Graph const& graph) {
        int user[Graph::size]{};  // The last operation that uses a node, or 0.
        for (int const result : graph.results) is_kept[result] = true;
        for (int n = Graph::size - 1; n >= 0; --n) {
            auto const& node = graph.nodes[n];
            bool const is_operation = graph.is_arithmetic(n);
            is_kept[n] |= is_operation ? *node.name != '\0' : !node.is_number();
            if (node.kind == node_kind::range || node.kind == node_kind::level)
                is_kept[node.source] = is_kept[node.lo.distance] = is_kept[node.hi.distance] = true;
            for (int m = 0; graph.is_stage(n) && (is_kept[n] || user[n] > 0) && m < graph.body(n).arity; ++m) {
                int const input = graph.input(n, m);
                is_kept[input] |= !is_operation || (graph.is_arithmetic(input) && user[input] > n);
                user[input] = n;
            }
        }
        int depth[Graph::size]{};
        for (int n = 0; n < Graph::size; ++n) {
            if (!graph.is_arithmetic(n) || (!is_kept[n] && user[n] == 0)) continue;
            for (int m = 0; m < graph.body(n).arity; ++m) depth[n] = max_of(depth[n], depth[graph.input(n, m)] + 1);
            is_kept[n] |= depth[n] == max_depth;
            if (is_kept[n]) depth[n] = 0;
        }
    }

    /// Calls `visit` on the fields that the expression of the operation `n` reads, from left to right.
    template <class Visit>
    constexpr void for_each_leaf(Graph const& graph, int n, Visit const& visit) const {
        for (int m = 0; m < graph.body(n).arity; ++m) {
            int const input = graph.input(n, m);
            if (graph.nodes[input].is_number() || (m > 0 && input == graph.input(n, m - 1))) continue;
            is_kept[input] ? visit(input) : for_each_leaf(graph, input, visit);
        }
    }
};

/// The inputs of one expression's stage.
template <int Capacity>
struct leaf_list : node_list<Capacity> {
    template <class Graph>
    constexpr leaf_list(Graph const& graph, expressions<Graph> const& all, int root) {
        all.for_each_leaf(graph, root, [this](int leaf) {
            if (this->find(leaf) < 0) this->add(leaf);
        });
    }
};

template <class ProgramGraph>
class merging {
    static constexpr auto const& graph = ProgramGraph::graph;
    static constexpr expressions all{graph};

    template <int Root>
    static constexpr int leaf_bound = [] {
        int count = 1;
        all.for_each_leaf(graph, Root, [&count](int) { ++count; });
        return count;
    }();

    template <int Root>
    static constexpr leaf_list<leaf_bound<Root>> leaves{graph, all, Root};

    template <int Root, int Node, int... N>
    static auto operation_at(std::integer_sequence<int, N...>) {
        using operation = typename body_of<ProgramGraph, Node>::term::operation;
        return operation_term<operation, decltype(term_at<Root, graph.input(Node, N)>())...>{};
    }

    template <int Root, int Node>
    static auto term_at() {
        if constexpr (graph.nodes[Node].is_number()) {
            constexpr auto number = literal<ProgramGraph, Node>::number;
            return number_term<std::remove_const_t<decltype(number)>, constant_number::of(number).bits>{};
        } else if constexpr (Node != Root && all.is_kept[Node]) {
            return input_term<leaves<Root>.find(Node)>{};
        } else {
            return operation_at<Root, Node>(inputs_of<ProgramGraph, Node>{});
        }
    }

    struct merged_stage {
        body_trace<ProgramGraph::rank> const* body = nullptr;
        int const* inputs = nullptr;
    };

    template <int Node>
    static constexpr merged_stage merge() {
        if constexpr (is_stage_at<ProgramGraph, Node>)
            if constexpr (graph.is_arithmetic(Node) && all.is_kept[Node])
                return {registration<formula<decltype(term_at<Node, Node>())>, typename ProgramGraph::domain_type,
                                     leaves<Node>.count>::trace,
                        leaves<Node>.nodes};
        return {};
    }

    template <int... Node>
    static constexpr auto merge_all(std::integer_sequence<int, Node...>) {
        return coordinates<merged_stage, sizeof...(Node)>{{merge<Node>()...}};
    }

    static constexpr auto stages = merge_all(std::make_integer_sequence<int, graph.size>{});

public:
    using before = ProgramGraph;

    template <class Rewriter>
    static constexpr void rewrite(Rewriter& writer, int n) {
        if (!all.is_kept[n]) return;
        if (!graph.is_arithmetic(n)) return writer.copy(n);
        merged_stage const& stage = stages.along[n];
        int const first_input = writer.to.edge_count;
        for (int m = 0; m < stage.body->arity; ++m) writer.to.append_edge(writer.moved[stage.inputs[m]]);
        writer.copy_stage(n, stage.body, first_input);
    }
};

template <class ProgramGraph>
using after_merge =
    std::conditional_t<ProgramGraph::graph.has_arithmetic(), rewritten<merging<ProgramGraph>>, ProgramGraph>;

}  // namespace isotach::detail
