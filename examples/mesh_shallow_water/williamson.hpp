// Test 2 of Williamson et al. (1992): a zonal flow in geostrophic balance, which is its own solution at all times.
#pragma once

#include "mesh_shallow_water/mesh.hpp"

#include <isotach/core/bundle.hpp>

#include <vector>

namespace examples::mesh_shallow_water {

inline constexpr double earth_radius = 6.37122e6;  // m
inline constexpr double rotation = 7.292e-5;       // 1/s
inline constexpr double gravity = 9.80616;         // m/s^2
inline constexpr double day = 86400;               // s

/// The thickness on cells, and the normal velocity on edges.
ISOTACH_BUNDLE(state, h, u);
using host_state = state<std::vector<double>>;

/// The wind is u0 cos(lat) eastward, and g h = g h0 - (a Omega u0 + u0^2 / 2) sin^2(lat).
host_state steady_flow(voronoi_mesh const& mesh);

/// f = 2 Omega sin(lat), on vertices.
std::vector<double> coriolis(voronoi_mesh const& mesh);

/// Departures from `steady_flow`, each relative to its size.
struct errors {
    double h = 0, u = 0;  ///< In the area-weighted l2 norm.
    double mass = 0;      ///< From exact sums.
};
errors errors_of(voronoi_mesh const& mesh, host_state const& flow);

}  // namespace examples::mesh_shallow_water
