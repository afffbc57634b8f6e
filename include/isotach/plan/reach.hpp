// Reach: the box around the offsets at which a run reads each node of a program, through all stages.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/language/capture.hpp>

namespace isotach {
namespace detail {

template <class Graph>
struct reaches {
    extent<Graph::rank> read[Graph::size];      // Where each node is read.
    extent<Graph::rank> computed[Graph::size];  // Where its stage runs, which is where any of its results is read.

    constexpr explicit reaches(Graph const& graph) {
        for (int const result : graph.results) read[result].include(extent<Graph::rank>::of({}));
        for (int stage = Graph::size - 1; stage >= 0; --stage) {
            if (!graph.is_stage(stage)) continue;
            auto const& body = graph.body(stage);
            for (int n = 0; n < body.results; ++n) computed[stage].include(read[stage + n]);
            for (int n = 1; n < body.results; ++n) computed[stage + n] = computed[stage];
            for (int n = 0; n < body.arity; ++n)
                read[graph.input(stage, n)].include(computed[stage] + body.inputs[n].reach);
        }
    }
};

template <class Captured>
inline constexpr reaches reaches_of{Captured::graph};

/// The number of arguments that a program takes, given that it takes at least `Least`.
template <auto const& Program, int Least>
constexpr int arity_from() {
    if constexpr (Least > 128 || takes_arguments<Program, domain<>, Least>)
        return Least;
    else
        return arity_from<Program, Least + 1>();
}

/// A program names its dimensions only inside its bodies, so each question traces it along the dimensions asked about.
template <auto const& Program, int Argument, int Arguments>
class argument_reach {
    static_assert(Argument >= 0 && Argument < Arguments && takes_arguments<Program, domain<>, Arguments>,
                  "isotach: reach<Program, N> needs a program that has an argument N, counted from 0");

    template <class... Dims>
    static constexpr auto along = reaches_of<captured<Program, domain<Dims...>, Arguments>>.read[Argument];

public:
    static constexpr bool is_read() { return along<>.any; }

    template <class Dim>
    static constexpr int lo(Dim) {
        return along<Dim>.lo[0];
    }
    template <class Dim>
    static constexpr int hi(Dim) {
        return along<Dim>.hi[0];
    }

    template <class... Dims>
    static constexpr domain<Dims...> around(domain<Dims...> const& where) {
        return is_read() && !where.empty() ? domain<Dims...>(where.box.around(along<Dims...>)) : domain<Dims...>{};
    }
};

}  // namespace detail

template <auto const& Program, int Argument, int Arguments = detail::arity_from<Program, Argument + 1>()>
inline constexpr detail::argument_reach<Program, Argument, Arguments> reach{};

}  // namespace isotach
