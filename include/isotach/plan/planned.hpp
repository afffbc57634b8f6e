// The plan of a program for one machine, under a caller's hints, as a type.
#pragma once

#include <isotach/plan/slots.hpp>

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
    template <class Typed>
    static constexpr auto request() {
        static_assert((require_stage<Hints::is_for(Typed::graph)>() && ...));
        plan_request all(Typed::graph);
        for (int node = 0; node < Typed::graph.size; ++node)
            if (all.bytes[node] > 0) all.bytes[node] = Typed::is_weak[node] ? 0 : Typed::element_bytes[node];
        (Hints::apply(Typed::graph, all.wishes), ...);
        return all;
    }
};

template <class Typed, class Hints>
inline constexpr auto request_of = Hints::template request<Typed>();

/// A partition grows by a few kernels at a time, since compilers limit the steps of one constant evaluation.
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

/// `Machine::costs` is a `cost_model`.
template <class Typed, class Machine, class Hints = hint_list<>>
struct planned {
    using program = Typed;
    using machine = Machine;
    static constexpr auto const& reach = reaches_of<typename Typed::captured_type>;
    static constexpr auto const& request = request_of<Typed, Hints>;

private:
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

    static constexpr auto const& best() {
        if constexpr (request_of<Typed, Hints>.wishes_for(placement::windowed))
            return best_ending<true>();
        else if constexpr (drafted<false, false>().is_final)
            return drafted<false, false>();
        else
            return faster(best_ending<false>(), best_ending<true>());
    }

    static constexpr auto const& faster(auto const& a, auto const& b) { return b.time < a.time ? b : a; }

public:
    static constexpr auto const& cuts = best();
    static constexpr groups launches{Typed::graph, reach, cuts, Machine::costs};
    static constexpr slots slot{Typed::graph, reach, cuts, launches};
    template <int Kernel>
    static constexpr auto contents = launches.contents_of(Typed::graph, reach, cuts, Kernel);
};

/// The machine for a job whose results are reduced.
template <class Machine>
struct reducing {
    static constexpr cost_model costs = [] {
        cost_model model = Machine::costs;
        model.reduces = true;
        return model;
    }();
};

}  // namespace isotach::detail
