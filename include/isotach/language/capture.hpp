// Capturing a program: calling it at compile time on wires, which records its graph.
#pragma once

#include <isotach/language/graph.hpp>
#include <isotach/language/stencil.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <auto const& Program, class Domain, class Arguments>
inline constexpr bool takes_wires = false;
template <auto const& Program, class Domain, std::size_t... N>
inline constexpr bool takes_wires<Program, Domain, std::index_sequence<N...>> =
    std::is_invocable_v<decltype(Program), repeated<wire<Domain>, N>...>;

template <auto const& Program, class Domain, int Arguments>
inline constexpr bool takes_arguments = takes_wires<Program, Domain, std::make_index_sequence<Arguments>>;

template <class Domain, class Result, std::size_t... N>
constexpr auto attach_results(recorder<Domain::rank>& owner, Result const& result, std::index_sequence<N...>) {
    return coordinates<int, sizeof...(N)>{{attach<Domain>(owner, component<N>(result))...}};
}

/// Records the program, and returns the nodes of its results.
template <auto const& Program, class Domain, std::size_t... N>
constexpr auto record(recorder<Domain::rank>& owner, std::index_sequence<N...>) {
    for (std::size_t n = 0; n != sizeof...(N); ++n) owner.add({});
    auto const result = Program(wire<Domain>{&owner, int{N}}...);
    return attach_results<Domain>(owner, result,
                                  std::make_index_sequence<component_count<std::remove_const_t<decltype(result)>>>{});
}

struct graph_sizes {
    int nodes, edges, results;
};

template <auto const& Program, class Domain, int Arguments>
constexpr graph_sizes measure() {
    recorder<Domain::rank> counter;
    auto const results = record<Program, Domain>(counter, std::make_index_sequence<Arguments>{});
    return {counter.node_count, counter.edge_count, sizeof results / sizeof(int)};
}

template <auto const& Program, class Domain, int Arguments>
constexpr auto capture() {
    constexpr graph_sizes sizes = measure<Program, Domain, Arguments>();
    graph<Domain::rank, Arguments, sizes.nodes, sizes.edges, sizes.results> captured;
    recorder<Domain::rank> writer{false, captured.nodes, captured.edges};
    auto const results = record<Program, Domain>(writer, std::make_index_sequence<Arguments>{});
    for (int n = 0; n < sizes.results; ++n) captured.results[n] = results[n];
    return captured;
}

/// A program as seen along the dimensions of `Domain`. It is named by reference, and its bodies only inside
/// templates, because nvcc cannot spell a closure type among a kernel's template arguments.
template <auto const& Program, class Domain, int Arguments>
struct captured {
    using domain_type = Domain;
    static constexpr int rank = Domain::rank;
    static constexpr auto graph = capture<Program, Domain, Arguments>();
};

template <class Captured, int Stage>
using body_of = body_with<Captured::graph.nodes[Stage].trace>;

}  // namespace isotach::detail
