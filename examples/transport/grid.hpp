// Finite-volume geometry on the sphere. Winds are given at the corners of the cells, so no cell is centred on a
// pole, and the edges of a regional grid lie where there are data.
#pragma once

#include "common/plane.hpp"

#include <vector>

namespace examples::transport {

struct winds {
    std::vector<double> longitude, latitude;  ///< Degrees, ascending.
    bool periodic = false;                    ///< Whether the last longitude is the first plus 360.
    plane u, v;                               ///< Eastward and northward, in m/s.
};

/// A side of the grid that air can cross: not a pole, and not the seam of a periodic grid.
struct open_edge {
    rectangle_type faces;
    double outward = 0;  ///< 1 where a positive flow leaves the grid, and -1 where it enters.
};

/// The faces across one dimension. Face (i, j) is the western or the southern one of cell (i, j).
struct face_set {
    plane flow;  ///< Wind times length, in m^2/s.
    /// Weights of the differences behind and ahead of a cell in the change from its centre to a face.
    /// They cover the cells along the dimension and one more at each end.
    std::vector<double> behind, ahead;
    std::vector<open_edge> edges;
};

struct grid {
    bool periodic = false;
    plane area;  ///< Of each cell, in m^2.
    face_set x, y;
};

grid make_grid(winds const& corners);

/// The step, in seconds, up to which the model keeps a tracer positive in these winds and in their reverse.
double stable_step(grid const& cells);

/// The integral of `density` over the grid.
double integral(grid const& cells, plane const& density);

}  // namespace examples::transport
