// The pass that drops the results of a stage that nothing reads, with the reads that only they need. A scan's results
// are its state, and stay.
#pragma once

#include <isotach/transform/reach.hpp>
#include <isotach/transform/rewriter.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Graph>
struct liveness {
    bool of[Graph::size]{};
    bool can_prune[Graph::size]{};  // Whether a stage has live results and others.
    bool any = false;

    constexpr liveness(Graph const& graph, reaches<Graph> const& reach) {
        for (int n = 0; n < Graph::size; ++n) of[n] = reach.is_read(n);
        for (int n = 0; n < Graph::size; ++n)
            if (graph.is_stage(n) && reach.is_computed(n) && graph.body(n).pieces.direction == 0)
                any |= can_prune[n] = count(graph, n) < graph.body(n).results;
    }

    /// The place among its stage's results of the live one that has `before` others before it; or else -1.
    constexpr int kept(Graph const& graph, int stage, int before) const {
        for (int result = 0; result < graph.body(stage).results; ++result)
            if (of[stage + result] && before-- == 0) return result;
        return -1;
    }

    constexpr int count(Graph const& graph, int stage) const {
        int live = 0;
        for (int result = 0; result < graph.body(stage).results; ++result) live += of[stage + result] ? 1 : 0;
        return live;
    }
};

template <class ProgramGraph>
inline constexpr liveness liveness_of{ProgramGraph::graph, reaches_of<ProgramGraph>};

/// Makes the reads that `Reads::summary` has of input `N`, and gives 0 for others. Offsets are constants once a body is
/// inlined, so the choice costs nothing.
template <class Domain, class Reads, int N, class Accessor>
struct kept_reader {
    Accessor const& inner;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()([[maybe_unused]] Shifts... shifts) const {
        using result = decltype(inner(shifts...));
        constexpr input_trace<Domain::rank> input = Reads::summary.inputs[N];
        constexpr bool is_indirect = ((is_neighbour<Shifts> || is_scaled_shift<Shifts>) || ...);
        constexpr bool is_by_data = (is_data_shift<Shifts> || ...);
        if constexpr (!input.is_read() || (is_indirect && input.indirect_reads == 0) ||
                      (is_by_data && !input.is_moved_by_data)) {
            return result(0);
        } else {
            if (!is_kept(shifts...)) return result(0);
            result const read = inner(shifts...);
            // Among reads at neighbours, one within the others' box may still lead to other points than they do.
            if constexpr (input.indirect_reads == 0 && makes_ir<Accessor>) inner.make_optional();
            return read;
        }
    }

private:
    template <class... Shifts>
    [[gnu::always_inline]] static constexpr bool is_kept(Shifts const&... shifts) {
        constexpr input_trace<Domain::rank> input = Reads::summary.inputs[N];
        if constexpr (input.is_complete()) {
            return is_listed(moved<Domain>({}, shifts...), std::make_integer_sequence<int, input.count>{});
        } else {
            constexpr extent<Domain::rank> kept = input.reach;
            return kept.contains(moved<Domain>({}, at_end<false>(shifts)...)) &&
                   kept.contains(moved<Domain>({}, at_end<true>(shifts)...));
        }
    }

    template <int Read>
    [[gnu::always_inline]] static constexpr bool is_read(offset<Domain::rank> const& by) {
        constexpr offset<Domain::rank> listed = Reads::summary.inputs[N].offsets[Read];
        return by == listed;
    }

    template <int... Read>
    [[gnu::always_inline]] static constexpr bool is_listed(offset<Domain::rank> const& by,
                                                           std::integer_sequence<int, Read...>) {
        return (is_read<Read>(by) || ...);
    }
};

/// A body with only its results `Kept`. It still calls the user's lambda, and the compiler drops the idle arithmetic.
template <class Body, class Domain, int Arity, int... Kept>
struct pruned {
    using whole = untyped_ir<Body, Domain, Arity>;
    static constexpr read_summary<Domain::rank, Arity, counts_in<typename whole::trial>.reads> summary{
        ir_code<whole>, mesh_axis_of<Domain>, (only_result(Kept) | ...)};

    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        return call(std::make_integer_sequence<int, Arity>{}, inputs...);
    }

private:
    /// A connectivity stays as it is, since a neighbour must exist even if nothing is read there.
    template <int N, class Accessor>
    [[gnu::always_inline]] static constexpr decltype(auto) kept(Accessor const& input) {
        if constexpr (summary_of<Body, Domain, Arity>.inputs[N].is_table)
            return (input);
        else
            return kept_reader<Domain, pruned, N, Accessor>{input};
    }

    template <int... N, class... Accessors>
    [[gnu::always_inline]] static constexpr auto call(std::integer_sequence<int, N...>, Accessors const&... inputs) {
        auto const all = inlined(Body{}, kept<N>(inputs)...);
        return tuple<component_type<decltype(all), Kept>...>(component<Kept>(all)...);
    }
};

template <class ProgramGraph>
struct pruning {
    using before = ProgramGraph;

    template <class Rewriter>
    static constexpr void rewrite(Rewriter& writer, int n) {
        auto const& graph = before::graph;
        if (!live.can_prune[n]) return writer.copy(n);
        int const first_input = writer.copy_inputs(n);
        int const first = writer.to.node_count;
        for (bool const is_live : {true, false})
            for (int result = 0; result < graph.body(n).results; ++result) {
                if (live.of[n + result] != is_live) continue;
                auto made = graph.nodes[n];
                made.component = result, made.first_input = first_input;
                if (is_live) made.stage = first, made.trace = bodies.along[n];
                if (!is_live) made.kind = node_kind::unused;
                writer.moved[n + result] = is_live ? writer.to.append(made) : writer.append_alone(made);
            }
    }

private:
    using domain_type = typename before::domain_type;
    using trace = body_trace<before::rank> const*;
    static constexpr auto const& live = liveness_of<before>;

    template <int Stage, class... Leaves, int... N>
    static constexpr trace body_from(mp::mp_list<Leaves...>, std::integer_sequence<int, N...>) {
        constexpr auto const& old = before::graph.body(Stage);
        using body = typename leaves_of<body_of<before, Stage>>::template with<
            pruned<Leaves, domain_type, old.arity - old.pieces.conditions(), live.kept(before::graph, Stage, N)...>...>;
        return registration<body, domain_type, old.arity>::trace;
    }

    template <int Node>
    static constexpr trace body() {
        if constexpr (live.can_prune[Node])
            return body_from<Node>(typename leaves_of<body_of<before, Node>>::list{},
                                   std::make_integer_sequence<int, live.count(before::graph, Node)>{});
        else
            return nullptr;
    }

    template <int... Node>
    static constexpr auto list_bodies(std::integer_sequence<int, Node...>) {
        return coordinates<trace, sizeof...(Node)>{{body<Node>()...}};
    }

    static constexpr auto bodies = list_bodies(std::make_integer_sequence<int, before::graph.size>{});
};

template <class ProgramGraph>
using after_prune = std::conditional_t<liveness_of<ProgramGraph>.any, rewritten<pruning<ProgramGraph>>, ProgramGraph>;

}  // namespace isotach::detail
