// A triangulation of the unit sphere whose points are the centroids of their own Voronoi cells.
#pragma once

#include "mesh_shallow_water/sphere.hpp"

#include <array>
#include <cstddef>
#include <vector>

namespace examples::mesh_shallow_water {

/// A row of `Slots` values for each element of a mesh.
template <class T, std::size_t Slots>
using table = std::vector<std::array<T, Slots>>;

struct triangulation {
    std::vector<point> points;
    table<int, 3> corners;  ///< The points of each triangle, anticlockwise.
    table<int, 3> sides;    ///< The edges of each triangle. Side n joins corners n and n + 1.
    table<int, 2> ends;     ///< The points of each edge.
    table<int, 2> flanks;   ///< The triangles to the right and to the left of each edge, seen from its first end.
};

/// An icosahedron that is bisected `level` times, with Lloyd's iteration after each. It has 10 * 4^level + 2 points.
/// Triangles are numbered as a quadtree, and points and edges as the triangles meet them, which keeps neighbours close.
triangulation centroidal_triangulation(int level);

}  // namespace examples::mesh_shallow_water
