// Isotach's views of the benchmark's arrays. The build defines REAL and LAYOUT for each object that includes this.
#pragma once

#include "microphysics/arguments.hpp"
#include "physics/versions.hpp"

#include <isotach/isotach.hpp>

namespace perftests::physics {

namespace iso = isotach;
namespace cloud = examples::microphysics;
using iso::dims::i, iso::dims::k;
inline constexpr iso::dimension<"block"> block;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif
using memory = backend::memory_space;

/// Those of all blocks, or with `layout::flat` those of the block `first` alone.
template <layout Layout, class Real>
auto arguments_of(arrays<Real> const& a, iso::index first = 0) {
    auto const columns = i.range(0, a.length);
    auto const blocks = block.range(0, a.blocks);
    iso::index const length = a.length;
    auto const level = [&](Real* data, int levels) {
        if constexpr (Layout == layout::flat)
            return iso::view<memory>(data + (first * length * levels), iso::domain{columns, k.range(0, levels)},
                                     {1, length});
        else
            return iso::view<memory>(data, iso::domain{columns, k.range(0, levels), blocks},
                                     {1, length, length * levels});
    };
    auto const surface = [&](int n) {
        if constexpr (Layout == layout::flat)
            return iso::view<memory>(a.surface[n] + (first * length), iso::domain{columns}, {1});
        else
            return iso::view<memory>(a.surface[n], iso::domain{columns, blocks}, {1, length});
    };
    return cloud::arguments_from(
        [&](int n, int extra) { return level(a.in[n], a.levels + extra); },
        [&](int n, int extra) { return level(a.out[n], a.levels + extra); }, surface,
        iso::view<memory>(a.habits, iso::domain{cloud::kelvin.range(0, cloud::habit_count)}, {1}));
}

/// Adds `run(backend, arguments)` as one call for all columns. On a CPU, the flat form also serves blocked arrays, with
/// a call for each block from an OpenMP loop of the caller's own.
template <layout Layout, class Real>
bool enrol_calls(std::string const& family, auto run) {
    enrol<Real>({Layout, family, [run](arrays<Real> const& a) { run(backend{}, arguments_of<Layout>(a)); }});
#ifndef __CUDACC__
    if constexpr (Layout == layout::flat)
        enrol<Real>({layout::blocked, family + "_per_block", [run](arrays<Real> const& a) {
#pragma omp parallel for schedule(static)
                         for (int n = 0; n < a.blocks; ++n) run(iso::openmp{1}, arguments_of<Layout>(a, n));
                     }});
#endif
    return true;
}

}  // namespace perftests::physics
