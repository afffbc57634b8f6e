// A mesh of polygons in the arrays that mesh.py derives.
#pragma once

#include <cstdint>
#include <span>

namespace examples::mesh_operators {

using table = std::span<std::int32_t const>;  ///< Row by row and from 0, with -1 for a missing neighbour.
using values = std::span<double const>;

/// An edge's tangent runs from its first vertex to its second, and its normal from its first cell to its second.
struct mesh {
    int cells = 0, edges = 0, vertices = 0;
    int slots = 0;  ///< The length of a row of `cell_edges` and of `sign`.
    table cell_edges, edge_cells, edge_vertices;
    values sign;  ///< 1 where the edge's normal points out of the cell, and so its tangent anticlockwise; else -1.
    values area, length;
    values distance, skew;  ///< The step between an edge's two cell centres, along its normal and along its tangent.
};

}  // namespace examples::mesh_operators
