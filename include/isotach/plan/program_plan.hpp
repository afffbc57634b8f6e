// The plan of a program for one machine, under a caller's hints, as a type.
#pragma once

#include <isotach/plan/buffer_assignment.hpp>
#include <isotach/plan/search.hpp>

namespace isotach::detail {

/// `Machine::costs` is a `cost_model`.
template <class TypedGraph, class Machine, class Hints = hint_list<>>
struct program_plan {
    using program = TypedGraph;
    static constexpr auto const& reach = reaches_of<typename TypedGraph::program_graph_type>;
    static constexpr auto const& request = request_of<TypedGraph, Hints>;
    static constexpr cost_model const& model = Machine::costs;
    static constexpr auto const& fusion = search<TypedGraph, Machine, Hints>::best();
    static constexpr groups launches{TypedGraph::graph, reach, fusion, Machine::costs, request};
    static constexpr buffer_assignment buffers{TypedGraph::graph, reach, fusion, launches};
    template <int Kernel>
    static constexpr auto io = launches.io_of(TypedGraph::graph, reach, fusion, Kernel);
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
