// The passes on a program, in order. One that finds nothing to do gives back the type that it got.
#pragma once

#include <isotach/transform/hoist.hpp>
#include <isotach/transform/merge.hpp>
#include <isotach/transform/prune.hpp>
#include <isotach/transform/sink.hpp>
#include <isotach/transform/uniforms.hpp>

namespace isotach::detail {

/// What every backend runs, and what the arguments are checked against.
template <auto const& Program, class Domain, int Arguments>
using program_graph = after_prune<after_merge<captured_graph<Program, Domain, Arguments>>>;

/// What a backend that plans runs. These passes know the types, and read no more of any argument. `HoistingTerms` makes
/// the terms for a typed graph. `Axes` has those of each output and argument.
template <class TypedGraph, template <class> class HoistingTerms, axis_set... Axes>
struct planned_passes {
    using uniforms = after_uniforms<TypedGraph>;
    using hoist = after_hoist<uniforms, HoistingTerms<uniforms>>;
    using sink = after_sink<hoist, Axes...>;
    using last = sink;
};

}  // namespace isotach::detail
