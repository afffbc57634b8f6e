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

/// `Machine::costs` is a `cost_model`.
template <class Typed, class Machine, class Hints = hint_list<>>
struct planned {
    using program = Typed;
    using machine = Machine;
    static constexpr auto const& reach = reaches_of<typename Typed::captured_type>;
    static constexpr auto request = Hints::template request<Typed>();

private:
    // Each is a constant of its own, since compilers limit the steps of one evaluation.
    template <bool Slides>
    static constexpr partition drafted{Typed::graph, reach, Machine::costs, request, Slides};

    template <bool Wished = request.wishes_for(placement::windowed)>
    static constexpr bool slides() {
        if constexpr (Wished)
            return true;
        else if constexpr (drafted<false>.is_at_floor || drafted<false>.repeats_nothing)
            return false;
        else
            return drafted<true>.time < drafted<false>.time;
    }

public:
    static constexpr auto const& cuts = drafted<slides()>;
    static constexpr groups launches{Typed::graph, reach, cuts,
                                     Machine::costs.private_stride > 0 && Typed::graph.is_anchored()};
    static constexpr slots slot{Typed::graph, reach, cuts, launches};
    template <int Kernel>
    static constexpr kernel_contents contents{Typed::graph, reach, cuts, Kernel};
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
