// The search for a program's fusion plan. Each strategy gives one greedily. A short program then also tries each stage
// in turn in its other placements. The fastest by the cost model wins. Every fusion plan is a constant of its own,
// since compilers limit the steps of one evaluation.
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

/// Of a node that lacks a dimension, as a profile or a mesh's weights do. Many points share each of its values.
inline constexpr double thin_density = 1.0 / 16;

/// Stands among the hints, and lists such arguments.
template <class... Numbers>
struct thin_arguments {
    static constexpr bool is_for(auto const&) { return true; }
    static constexpr void apply(auto const&, auto& request) {
        ((request.density[Numbers::value] *= thin_density), ...);
    }
};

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
        for (int node = 0; node < TypedGraph::graph.size; ++node)
            if (TypedGraph::graph.nodes[node].held_axes != 0) all.density[node] *= thin_density;
        (Hints::apply(TypedGraph::graph, all), ...);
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

    /// Each takes a compiler about 0.05 s. A tuner compiles many plans with hints, so those get fewer.
    static constexpr int max_turns = request_of<TypedGraph, Hints>.has_hints() ? 4 : 16;

    static constexpr int max_stages_turned = 24;

    static constexpr int count_stages() {
        int count = 0;
        for (int node = 0; node < TypedGraph::graph.size; ++node) count += TypedGraph::graph.is_stage(node) ? 1 : 0;
        return count;
    }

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

    /// A stage's number as hints count, and a placement to try.
    struct turn {
        int number, cost;
        placement other;
    };

    /// Stages that are needed only at the point itself repeat nothing, wherever they are. The costliest come first.
    static constexpr auto list_turns() {
        constexpr auto const& graph = TypedGraph::graph;
        struct {
            turn each[2 * graph.size]{};
            int count = 0;
        } turns;
        for (int node = 0, number = -1; node < graph.size; ++node) {
            if (!graph.is_stage(node)) continue;
            ++number;
            auto const& offsets = reaches_of<typename TypedGraph::program_graph_type>.computed[node];
            if (request_of<TypedGraph, Hints>.hints[node] != placement::open || offsets.empty() ||
                offsets == extent<TypedGraph::rank>::of({}) || graph.scan_order_of(node) != scan_order{})
                continue;
            auto const add = [&](placement other) {
                int place = turns.count++;
                for (; place > 0 && turns.each[place - 1].cost < graph.body(node).cost; --place)
                    turns.each[place] = turns.each[place - 1];
                turns.each[place] = {number, graph.body(node).cost, other};
            };
            add(greedy().is_stored(node) ? placement::inlined : placement::stored);
            if (graph.mesh_axis < 0 && !greedy().has_window(node) &&
                graph.body(node).cost > Machine::costs.windows.cost)
                add(placement::windowed);
        }
        return turns;
    }

    template <int Number, placement Other>
    static constexpr auto const& turned() {
        return search<TypedGraph, Machine, typename Hints::template after<hint<Other, Number>>>::greedy();
    }

    template <int... N>
    static constexpr auto const& best_turned(std::integer_sequence<int, N...>) {
        [[maybe_unused]] constexpr auto turns = list_turns();
        auto const* best = &greedy();
        ((best = &faster(*best, turned<turns.each[N].number, turns.each[N].other>())), ...);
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
        if constexpr (!greedy().may_gain_by_cut || count_stages() > max_stages_turned)
            return greedy();
        else
            return best_turned(std::make_integer_sequence<int, min_of(list_turns().count, max_turns)>{});
    }
};

}  // namespace isotach::detail
