// The pass that takes costly arithmetic on plain numbers out of the stages. Each value that a stage needs of it becomes
// a node, which the host computes once and a kernel gets as it gets a number. A scan is left alone, since its loop over
// the levels repays that arithmetic, and so is a body that is long, or reads a connectivity or a look-up table.
#pragma once

#include <isotach/ir/uniform.hpp>
#include <isotach/transform/replay.hpp>
#include <isotach/transform/rewriter.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// In additions: a division's worth.
inline constexpr int min_uniform_cost = 20;
/// For one stage, since each is a parameter of its kernel.
inline constexpr int max_uniform_values = 64;

template <class Graph>
struct node_variability {
    variability of[Graph::size]{};
    bool is_candidate[Graph::size]{};  // Whether a stage is worth a closer look.
    bool any = false;

    constexpr node_variability(Graph const& graph, bool const* is_weak) {
        for (int n = 0; n < Graph::size; ++n) {
            node_kind const kind = graph.nodes[n].kind;
            if (kind == node_kind::argument || kind == node_kind::uniform) of[n] = variability::per_run;
            if (!is_weak[n] || kind == node_kind::level || kind == node_kind::unused) of[n] = variability::per_point;
            if (kind != node_kind::stage) continue;
            auto const& body = graph.body(n);
            bool reads_number = false;
            bool reads_table = false;
            for (int input = 0; input < body.arity; ++input) {
                if (!body.inputs[input].is_read()) continue;
                of[n] = max_of(of[n], of[graph.input(n, input)]);
                reads_number |= of[graph.input(n, input)] == variability::per_run;
                reads_table |= body.inputs[input].is_table;
            }
            any |= is_candidate[n] = graph.is_stage(n) && reads_number && !reads_table && body.pieces.direction == 0 &&
                                     body.cost >= min_uniform_cost;
        }
    }
};

template <class TypedGraph>
inline constexpr node_variability variability_of{TypedGraph::graph, TypedGraph::is_weak};

/// A body whose inputs give `Values`.
template <class Body, class Domain, class Values, variability... Inputs>
struct uniform_split {
    using untyped = untyped_ir<Body, Domain, sizeof...(Inputs)>;
    using typed = ir_of<Body, Domain, Values>;
    static constexpr variability inputs[] = {Inputs...};
    static constexpr bool can_replay = [] {
        constexpr builder counts = counts_in<typename untyped::trial>;
        return counts.size <= max_replayed && counts.lookups == 0;
    }();

    static constexpr int cost() { return variabilities(ir_code<untyped>, inputs).uniform_cost; }
    static constexpr auto make() { return uniform_values(ir_code<typed>, inputs); }
};

template <class Split, int N>
struct uniform_part {
    static constexpr auto make() { return slice<1>(ir_code<typename Split::typed>, ir_code<Split>.values + N); }
};

template <class Split, int First>
struct varying_part {
    static constexpr auto make() { return ir_code<Split>.rest_of(ir_code<typename Split::typed>, First); }
};

template <int Rank>
struct split_stage {
    body_trace<Rank> const* rest = nullptr;
    int count = 0;
    body_trace<Rank> const* values[max_uniform_values]{};
};

template <class TypedGraph, int Stage>
class stage_splitter {
    using program = typename TypedGraph::program_graph_type;
    using domain_type = typename program::domain_type;
    using leaves = leaves_of<body_of<program, Stage>>;
    static constexpr int conditions = program::graph.body(Stage).pieces.conditions();
    static constexpr int arity = program::graph.body(Stage).arity - conditions;

    template <int N>
    static constexpr int input = program::graph.input(Stage, conditions + N);

    template <class... Leaves, int... In>
    static constexpr auto splits(mp::mp_list<Leaves...>, std::integer_sequence<int, In...>) {
        using values =
            mp::mp_list<traced_value<value_for<typename TypedGraph::template element<input<In>>, one_lane>>...>;
        return mp::mp_list<
            uniform_split<Leaves, domain_type, values, variability_of<TypedGraph>.of[input<In>]...>...>{};
    }

    template <class Split, int... N>
    static constexpr void add_values(split_stage<program::rank>& made, std::integer_sequence<int, N...>) {
        ((made.values[made.count++] =
              registration<replayed<uniform_part<Split, N>, domain_type>, domain_type, arity>::trace),
         ...);
    }

    template <class... Splits>
    static constexpr int values_before(int leaf) {
        int count = 0;
        ((count += leaf-- > 0 ? ir_code<Splits>.count : 0), ...);
        return count;
    }

    /// Each test is dearer than the one before. A typed trace can fail, as it folds only simple arithmetic on literals.
    template <class... Splits>
    static constexpr bool pays(mp::mp_list<Splits...>) {
        if constexpr ((Splits::can_replay && ...))
            if constexpr (((Splits::cost() >= min_uniform_cost) || ...))
                if constexpr ((is_constant<typename Splits::typed::trial> && ...))
                    return (ir_code<Splits>.count + ...) > 0 && (ir_code<Splits>.count + ...) <= max_uniform_values;
        return false;
    }

    template <class... Splits, int... Leaf>
    static constexpr auto split(mp::mp_list<Splits...>, std::integer_sequence<int, Leaf...>) {
        using rest = typename leaves::template with<
            replayed<varying_part<Splits, arity + values_before<Splits...>(Leaf)>, domain_type>...>;
        split_stage<program::rank> made{
            registration<rest, domain_type, conditions + arity + (ir_code<Splits>.count + ...)>::trace};
        (add_values<Splits>(made, std::make_integer_sequence<int, ir_code<Splits>.count>{}), ...);
        return made;
    }

public:
    static constexpr split_stage<program::rank> make() {
        using all = decltype(splits(typename leaves::list{}, std::make_integer_sequence<int, arity>{}));
        if constexpr (pays(all{}))
            return split(all{}, std::make_integer_sequence<int, mp::mp_size<all>::value>{});
        else
            return {};
    }
};

template <class TypedGraph>
struct splitting_uniforms {
    using before = typename TypedGraph::program_graph_type;

private:
    using split = split_stage<before::rank>;

    template <int Node>
    static constexpr split split_of() {
        if constexpr (variability_of<TypedGraph>.is_candidate[Node])
            return stage_splitter<TypedGraph, Node>::make();
        else
            return {};
    }

    template <int... Node>
    static constexpr auto list_splits(std::integer_sequence<int, Node...>) {
        return coordinates<split, sizeof...(Node)>{{split_of<Node>()...}};
    }

    static constexpr auto splits = list_splits(std::make_integer_sequence<int, before::graph.size>{});

public:
    static constexpr bool changes() {
        for (split const& each : splits.along)
            if (each.count > 0) return true;
        return false;
    }

    template <class Rewriter>
    static constexpr void rewrite(Rewriter& writer, int n) {
        split const& parts = splits.along[n];
        if (parts.count == 0) return writer.copy(n);
        int const first = writer.to.node_count;
        int const shared = writer.copy_inputs(n, before::graph.body(n).pieces.conditions());
        for (int value = 0; value < parts.count; ++value)
            writer.append_alone({.kind = node_kind::uniform, .first_input = shared, .trace = parts.values[value]});
        int const first_input = writer.copy_inputs(n);
        for (int value = 0; value < parts.count; ++value) writer.to.append_edge(first + value);
        writer.copy_stage(n, parts.rest, first_input);
    }
};

template <class TypedGraph>
constexpr auto split_uniforms() {
    if constexpr (variability_of<TypedGraph>.any) {
        if constexpr (splitting_uniforms<TypedGraph>::changes())
            return std::type_identity<rewritten<splitting_uniforms<TypedGraph>>>{};
        else
            return std::type_identity<typename TypedGraph::program_graph_type>{};
    } else {
        return std::type_identity<typename TypedGraph::program_graph_type>{};
    }
}

template <class TypedGraph>
using after_uniforms =
    typed_graph<typename decltype(split_uniforms<TypedGraph>())::type, typename TypedGraph::argument_elements>;

}  // namespace isotach::detail
