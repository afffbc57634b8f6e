// The plan of a program for one machine, under a caller's hints, as a type.
#pragma once

#include <isotach/plan/search.hpp>
#include <isotach/plan/slots.hpp>

namespace isotach::detail {

/// `Machine::costs` is a `cost_model`.
template <class Typed, class Machine, class Hints = hint_list<>>
struct planned {
    using program = Typed;
    static constexpr auto const& reach = reaches_of<typename Typed::captured_type>;
    static constexpr auto const& request = request_of<Typed, Hints>;
    static constexpr auto const& cuts = search<Typed, Machine, Hints>::best();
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
