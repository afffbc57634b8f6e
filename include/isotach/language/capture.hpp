// Capturing a program: calling it at compile time on wires, which records its graph.
#pragma once

#include <isotach/language/graph.hpp>
#include <isotach/language/locations.hpp>
#include <isotach/language/stencil.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <auto const& Program, class Domain, class Arguments>
inline constexpr bool takes_wires = false;
template <auto const& Program, class Domain, std::size_t... N>
inline constexpr bool takes_wires<Program, Domain, std::index_sequence<N...>> =
    takes<std::remove_cvref_t<decltype(Program)>, argument_wire<Domain, N>...>();

template <auto const& Program, class Domain, int Arguments>
inline constexpr bool takes_arguments = takes_wires<Program, Domain, std::make_index_sequence<Arguments>>;

template <class Domain, class Result, std::size_t... N>
constexpr auto attach_results(recorder<Domain::rank>& owner, Result const& result, std::index_sequence<N...>) {
    static_assert(!any_holds<is_looked_up<typename domain_behind<component_type<Result, N>>::role>...>,
                  "isotach: a look-up table is no result; read it in a stencil, as in table[n]");
    return coordinates<int, sizeof...(N)>{{attach<Domain>(owner, component<N>(result))...}};
}

/// Records the program, and returns the nodes of its results.
template <auto const& Program, class Domain, std::size_t... N>
constexpr auto record(recorder<Domain::rank>& owner, std::index_sequence<N...>) {
    for (std::size_t n = 0; n != sizeof...(N); ++n) owner.add({});
    auto const result = Program(argument_wire<Domain, N>{&owner, int{N}}...);
    return attach_results<Domain>(owner, result,
                                  std::make_index_sequence<component_count<std::remove_const_t<decltype(result)>>>{});
}

template <int Rank>
struct graph_counts {
    recorder<Rank> counted;
    int results;
};

/// The first pass, which counts and looks for mistakes.
template <auto const& Program, class Domain, std::size_t... N>
constexpr graph_counts<Domain::rank> measure(std::index_sequence<N...> arguments) {
    recorder<Domain::rank> counter;
    auto const results = record<Program, Domain>(counter, arguments);
    return {counter, sizeof results / sizeof(int)};
}

template <auto const& Program, class Domain, int Arguments>
inline constexpr graph_counts<Domain::rank> graph_counts_of =
    measure<Program, Domain>(std::make_index_sequence<Arguments>{});

template <class Tracer>
using is_at_fault = std::bool_constant<!is_constant<Tracer>>;

/// Of the bodies behind a trace that is not constant, the tracer of the first that is not.
template <auto Trace, class Domain, class Tracers = typename written<body_with<Trace>, Domain, Trace->arity>::tracers>
using failing_body = mp::mp_at<Tracers, mp::mp_find_if<Tracers, is_at_fault>>;

template <auto const& Program, class Domain, int Arguments>
constexpr auto capture() {
    constexpr recorder<Domain::rank> sizes = graph_counts_of<Program, Domain, Arguments>.counted;
    constexpr int result_count = graph_counts_of<Program, Domain, Arguments>.results;
    // For callers that have not asked plan/diagnostic.hpp, which has better words.
    if constexpr (sizes.mistake == fault::not_constant) [[maybe_unused]]
        constexpr failing_body<sizes.faulty, Domain> shown;
    static_assert(sizes.mistake == fault::none,
                  "isotach: a stencil's body must run at compile time, and read at most 2^20 points away");
    graph<Domain::rank, Arguments, sizes.node_count, sizes.edge_count, result_count> made;
    recorder<Domain::rank> writer{false, made.nodes, made.edges};
    auto const results = record<Program, Domain>(writer, std::make_index_sequence<Arguments>{});
    for (int n = 0; n < result_count; ++n) made.results[n] = results[n];
    if constexpr (on_mesh<Domain>) locate(made, mesh_axis_of<Domain>, typename mesh_in<Domain>::roles{});
    return made;
}

/// A program as seen along the dimensions of `Domain`, before any pass.
template <auto const& Program, class Domain, int Arguments, class = this_source>
struct captured_graph {
    using captured = captured_graph;
    using domain_type = Domain;
    static constexpr int rank = Domain::rank;
    static constexpr auto graph = capture<Program, Domain, Arguments>();
};

template <class ProgramGraph, int Stage>
using body_of = body_with<ProgramGraph::graph.nodes[Stage].trace>;

}  // namespace isotach::detail
