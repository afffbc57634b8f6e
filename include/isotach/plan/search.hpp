// The search for a program's partition. Each strategy gives one greedily. A short program then also tries each stage in
// turn on the other side of the line between stored and not. The fastest by the cost model wins.
// Every partition is a constant of its own, since compilers limit the steps of one evaluation.
#pragma once

#include <isotach/plan/partition.hpp>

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

    template <class Typed>
    static constexpr auto request() {
        static_assert((require_stage<Hints::is_for(Typed::graph)>() && ...));
        plan_request all(Typed::graph);
        for (int node = 0; node < Typed::graph.size; ++node)
            if (all.bytes[node] > 0) all.bytes[node] = Typed::is_weak[node] ? 0 : Typed::element_bytes[node];
        all.width = sizeof(typename Typed::main_real) / double{sizeof(double)};
        // A mesh has two or three edges for each cell or vertex.
        constexpr int edges = location_in<typename Typed::domain_type, std::remove_const_t<decltype(dims::edge)>>;
        for (int node = 0; node < Typed::graph.size && edges >= 0; ++node)
            if (Typed::graph.nodes[node].location == edges) all.density[node] = 2;
        (Hints::apply(Typed::graph, all.wishes), ...);
        return all;
    }
};

template <class Typed, class Hints>
inline constexpr auto request_of = Hints::template request<Typed>();

/// A partition grows by a few kernels in each round.
template <class Typed, class Machine, class Hints, bool Slides, bool EndsAtWaists, int Round>
struct planning_round {
    static constexpr auto cuts = planning_round<Typed, Machine, Hints, Slides, EndsAtWaists, Round - 1>::cuts.extended(
        Typed::graph, reaches_of<typename Typed::captured_type>, Machine::costs, request_of<Typed, Hints>,
        {Slides, EndsAtWaists}, 8 + Typed::graph.size / 40);
};

template <class Typed, class Machine, class Hints, bool Slides, bool EndsAtWaists>
struct planning_round<Typed, Machine, Hints, Slides, EndsAtWaists, 0> {
    static constexpr partition cuts{Typed::graph, reaches_of<typename Typed::captured_type>};
};

template <class Graph>
// NOLINTBEGIN(bugprone-return-const-ref-from-parameter): its arguments are static.
constexpr partition<Graph> const& faster(partition<Graph> const& a, partition<Graph> const& b) {
    return b.time < a.time ? b : a;
}
// NOLINTEND(bugprone-return-const-ref-from-parameter)

template <class Typed, class Machine, class Hints>
class search {
    static constexpr int most_stages_tried = 12;

    template <bool Slides, bool EndsAtWaists, int Round = 1>
    static constexpr auto const& drafted() {
        constexpr auto const& so_far = planning_round<Typed, Machine, Hints, Slides, EndsAtWaists, Round>::cuts;
        if constexpr (so_far.is_complete())
            return so_far;
        else
            return drafted<Slides, EndsAtWaists, Round + 1>();
    }

    template <bool Slides>
    static constexpr auto const& best_ending() {
        if constexpr (!drafted<Slides, false>().has_waist)
            return drafted<Slides, false>();
        else
            return faster(drafted<Slides, false>(), drafted<Slides, true>());
    }

    static constexpr auto list_stages() {
        node_list<Typed::graph.size> stages;
        for (int node = 0; node < Typed::graph.size; ++node)
            if (Typed::graph.is_stage(node)) stages.add(node);
        return stages;
    }

    template <int Number>
    static constexpr auto const& turned() {
        constexpr int stage = list_stages()[Number];
        constexpr auto const& offsets = reaches_of<typename Typed::captured_type>.computed[stage];
        constexpr placement other = greedy().is_stored(stage) ? placement::inlined : placement::stored;
        if constexpr (request_of<Typed, Hints>.wishes[stage] != placement::open || !offsets.any ||
                      offsets == extent<Typed::rank>::of({}) || Typed::graph.course_of(stage) != course{})
            return greedy();
        else
            return search<Typed, Machine, typename Hints::template after<hint<other, Number>>>::greedy();
    }

    template <int... Number>
    static constexpr auto const& best_turned(std::integer_sequence<int, Number...>) {
        auto const* best = &greedy();
        ((best = &faster(*best, turned<Number>())), ...);
        return *best;
    }

public:
    static constexpr auto const& greedy() {
        if constexpr (request_of<Typed, Hints>.wishes_for(placement::windowed))
            return best_ending<true>();
        else if constexpr (drafted<false, false>().is_final)
            return drafted<false, false>();
        else
            return faster(best_ending<false>(), best_ending<true>());
    }

    static constexpr auto const& best() {
        if constexpr (constexpr int count = list_stages().count; count <= most_stages_tried && greedy().may_gain_by_cut)
            return best_turned(std::make_integer_sequence<int, count>{});
        else
            return greedy();
    }
};

}  // namespace isotach::detail
