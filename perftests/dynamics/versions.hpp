// The arrays that all versions of a dynamics problem work on, and the lists to which each source adds its own.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "harness/array.hpp"

namespace perftests::dynamics {

/// All have the same strides and a halo of `halo` along every axis. Index 0 of each row is aligned.
template <class Real>
struct grid_arrays {
    static constexpr int halo = 4;

    shape size;
    array_ref<Real> in[4], out[4];
    array_ref<Real> spare;  ///< For a version's own temporary.
    void* fields;           ///< Isotach's own, which hold `in` and `out`: a `std::vector` of them, in that order.
};

enum class layout : std::uint8_t { mesh_first, levels_first, blocked };

/// The points of a block, in the blocked layout. The plain versions know it at compile time.
inline constexpr int nproma = 32;

constexpr int blocks_for(int count) { return (count + nproma - 1) / nproma; }

struct place {
    int index, block;

    /// For arrays on the mesh alone, whose blocks follow each other at once.
    constexpr operator std::ptrdiff_t() const {
        return index + (block * std::ptrdiff_t{nproma});
    }  // NOLINT(*-explicit-*)
};

/// An array on a mesh, and on levels or slots.
template <layout Layout, class T>
struct mesh_array {
    T* data = nullptr;
    std::ptrdiff_t stride = 0;  ///< Of its last dimension.
    void* field = nullptr;      ///< Isotach's own, if one holds the array.

    /// A point of the mesh. In the blocked layout its block and its index there are kept apart, as in ICON.
    constexpr T& operator()(place at, int z) const {
        return data[at.index + (z * std::ptrdiff_t{nproma}) + (at.block * stride)];
    }
    constexpr T& operator()(int n, int z) const {
        if constexpr (Layout == layout::blocked) return (*this)(place{n % nproma, n / nproma}, z);
        return Layout == layout::levels_first ? data[(n * stride) + z] : data[n + (z * stride)];
    }
};

/// ICON's tables of index and block.
struct blocked_table {
    mesh_array<layout::blocked, int> indices, blocks;

    constexpr place operator()(auto at, int slot) const { return {indices(at, slot), blocks(at, slot)}; }
};

template <layout Layout>
using mesh_table = std::conditional_t<Layout == layout::blocked, blocked_table, mesh_array<Layout, int>>;

struct triangles;

/// What ICON's three programs read and write. Each has only its own; icon_problem.hpp lists those.
template <layout Layout, class Real>
struct icon_arrays {
    using array = mesh_array<Layout, Real>;
    using table = mesh_table<Layout>;

    triangles const* mesh;
    int cells, edges, vertices, levels;
    table c2e, e2c, e2v, e2c2v, e2e, v2e;  ///< A pentagon repeats its first edge, with a weight of 0.
    array out[6];

    // Smagorinsky diffusion.
    array vn, u, v, normal_x, normal_y, tangent_x, tangent_y;
    Real *factor, *limit, *orientation, *inverse_length, *inverse_span;

    // Advection of vn.
    array energy, vt, vn_half, dz, w_cell, to_cell, curl, gradient, to_edge, grad_div, vorticity, cell_energy;
    Real *coriolis, *area;

    // The implicit solver.
    array divergence, mass_flux, heat_flux, w_surface, w, rho_half, theta_half, advection, buoyancy, exner, rho, theta,
        inverse_dz, exner_old, heating, rho_increment, exner_increment, dz_half, exner_reference;
    Real *explicit_weight, *implicit_weight, *rayleigh;
};

template <class Arrays>
struct version {
    std::string problem;
    std::string name;  ///< "family/variant". The tables take the fastest variant of each family.
    /// Does what need not be timed, and returns the run.
    std::function<std::function<void()>(Arrays const&)> prepare;
};

template <class Arrays>
std::vector<version<Arrays>>& versions() {
    static std::vector<version<Arrays>> all;
    return all;
}

/// These return true, to initialise a constant at namespace scope.
template <class Arrays>
bool enrol_prepared(char const* problem, char const* name, auto prepare) noexcept {
    versions<Arrays>().push_back({problem, name, prepare});
    return true;
}

template <class Arrays>
bool enrol(char const* problem, char const* name, auto run) noexcept {
    return enrol_prepared<Arrays>(problem, name,
                                  [run](Arrays const& arrays) { return [run, &arrays] { run(arrays); }; });
}

}  // namespace perftests::dynamics
