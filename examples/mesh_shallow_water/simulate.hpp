// A whole run of the shallow-water model on a mesh.
#pragma once

#include "mesh_shallow_water/mesh.hpp"
#include "mesh_shallow_water/williamson.hpp"

#include <cstdint>
#include <string>

namespace examples::mesh_shallow_water {

struct outcome {
    host_state flow;  ///< On the first rank; empty on the others.
    double seconds_per_step = 0;
};

/// Takes `steps` steps of `dt` seconds from the steady flow. `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, voronoi_mesh const& mesh, double dt, std::int64_t steps);

}  // namespace examples::mesh_shallow_water
