// The search for a program's fusion plan. Each strategy gives one greedily. A short program then also tries each stage
// in turn on the other side of the line between stored and not. The fastest by the cost model wins. Every fusion plan
// is a constant of its own, since compilers limit the steps of one evaluation.
#pragma once

#include <isotach/plan/fusion_plan.hpp>

#include <utility>

namespace isotach::detail {

template <bool Found>
constexpr bool require_stage() {
    static_assert(Found,
                  "isotach: a hint is for a stage that the program lacks; name the stage with isotach::stage(name, "
                  "result), or take its number from isotach::explain");
    return true;
}

/// Later hints win.
template <class... Hints>
struct hint_list {
    template <class Earlier>
    using after = hint_list<Earlier, Hints...>;

    template <class TypedGraph>
    static constexpr auto request() {
        static_assert((require_stage<Hints::is_for(TypedGraph::graph)>() && ...));
        plan_request all(TypedGraph::graph);
        for (int node = 0; node < TypedGraph::graph.size; ++node)
            if (all.bytes[node] > 0) all.bytes[node] = TypedGraph::is_weak[node] ? 0 : TypedGraph::element_bytes[node];
        all.real_size = sizeof(typename TypedGraph::main_real) / double{sizeof(double)};
        // A mesh has two or three edges for each cell or vertex.
        constexpr int edges = location_in<typename TypedGraph::domain_type, std::remove_const_t<decltype(dims::edge)>>;
        for (int node = 0; node < TypedGraph::graph.size && edges >= 0; ++node)
            if (TypedGraph::graph.nodes[node].location == edges) all.density[node] = 2;
        (Hints::apply(TypedGraph::graph, all.hints), ...);
        return all;
    }
};

template <class TypedGraph, class Hints>
inline constexpr auto request_of = Hints::template request<TypedGraph>();

/// A fusion plan grows by a few kernels in each round.
template <class TypedGraph, class Machine, class Hints, bool Slides, bool EndsAtMinCuts, int Round>
struct planning_round {
    static constexpr auto fusion =
        planning_round<TypedGraph, Machine, Hints, Slides, EndsAtMinCuts, Round - 1>::fusion.extended(
            TypedGraph::graph, reaches_of<typename TypedGraph::program_graph_type>, Machine::costs,
            request_of<TypedGraph, Hints>, {Slides, EndsAtMinCuts}, 8 + TypedGraph::graph.size / 40);
};

template <class TypedGraph, class Machine, class Hints, bool Slides, bool EndsAtMinCuts>
struct planning_round<TypedGraph, Machine, Hints, Slides, EndsAtMinCuts, 0> {
    static constexpr fusion_plan fusion{TypedGraph::graph, reaches_of<typename TypedGraph::program_graph_type>};
};

template <class Graph>
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): its arguments are static.
constexpr fusion_plan<Graph> const& faster(fusion_plan<Graph> const& a, fusion_plan<Graph> const& b) {
    return b.time < a.time ? b : a;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

template <class Machine>
struct with_planes {
    static constexpr cost_model costs = [] {
        cost_model model = Machine::costs;
        model.windows = model.planes;
        return model;
    }();
};

template <class TypedGraph, class Machine, class Hints>
class search {
    template <class, class, class>
    friend class search;

    static constexpr int max_stages_tried = 12;

    template <bool Slides, bool EndsAtMinCuts, int Round = 1>
    static constexpr auto const& grown() {
        constexpr auto const& so_far = planning_round<TypedGraph, Machine, Hints, Slides, EndsAtMinCuts, Round>::fusion;
        if constexpr (so_far.is_complete())
            return so_far;
        else
            return grown<Slides, EndsAtMinCuts, Round + 1>();
    }

    template <bool Slides>
    static constexpr auto const& best_ending() {
        if constexpr (!grown<Slides, false>().has_min_cut)
            return grown<Slides, false>();
        else
            return faster(grown<Slides, false>(), grown<Slides, true>());
    }

    /// The kind that meets more hints wins.
    static constexpr auto const& best_sliding() {
        constexpr auto const& usual = best_ending<true>();
        if constexpr (Machine::costs.planes.max_stages > 0 && usual.layer_axis > 0) {
            auto const& other = search<TypedGraph, with_planes<Machine>, Hints>::template best_ending<true>();
            return other.hinted_windows == usual.hinted_windows  ? faster(usual, other)
                   : other.hinted_windows > usual.hinted_windows ? other
                                                                 : usual;
        } else {
            return usual;
        }
    }

    static constexpr auto list_stages() {
        node_list<TypedGraph::graph.size> stages;
        for (int node = 0; node < TypedGraph::graph.size; ++node)
            if (TypedGraph::graph.is_stage(node)) stages.add(node);
        return stages;
    }

    template <int Number>
    static constexpr auto const& turned() {
        constexpr int stage = list_stages()[Number];
        constexpr auto const& offsets = reaches_of<typename TypedGraph::program_graph_type>.computed[stage];
        constexpr placement other = greedy().is_stored(stage) ? placement::inlined : placement::stored;
        if constexpr (request_of<TypedGraph, Hints>.hints[stage] != placement::open || offsets.empty() ||
                      offsets == extent<TypedGraph::rank>::of({}) ||
                      TypedGraph::graph.scan_order_of(stage) != scan_order{})
            return greedy();
        else
            return search<TypedGraph, Machine, typename Hints::template after<hint<other, Number>>>::greedy();
    }

    template <int... Number>
    static constexpr auto const& best_turned(std::integer_sequence<int, Number...>) {
        auto const* best = &greedy();
        ((best = &faster(*best, turned<Number>())), ...);
        return *best;
    }

public:
    static constexpr auto const& greedy() {
        if constexpr (request_of<TypedGraph, Hints>.has_hint(placement::windowed))
            return best_sliding();
        else if constexpr (grown<false, false>().is_final)
            return grown<false, false>();
        else
            return faster(best_ending<false>(), best_sliding());
    }

    static constexpr auto const& best() {
        if constexpr (constexpr int count = list_stages().count; count <= max_stages_tried && greedy().may_gain_by_cut)
            return best_turned(std::make_integer_sequence<int, count>{});
        else
            return greedy();
    }
};

}  // namespace isotach::detail
