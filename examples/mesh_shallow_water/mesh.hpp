// A Voronoi mesh of the sphere as plain host arrays, with the tables and conventions of MPAS but indices from 0.
// An edge's normal points from its first cell to its second. Its tangent, a quarter turn anticlockwise from the normal,
// points from its first vertex to its second.
#pragma once

#include "mesh_shallow_water/sphere.hpp"
#include "mesh_shallow_water/triangulation.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

namespace examples::mesh_shallow_water {

/// Fills the slots that a pentagon, or an edge of one, does not need. Their signs and weights are 0.
inline constexpr int no_neighbour = -1;

/// Lengths and areas are those on the sphere, and positions are unit vectors.
struct voronoi_mesh {
    std::vector<point> cell_position;
    std::vector<double> cell_area;
    table<int, 6> edges_on_cell;    ///< Anticlockwise.
    table<double, 6> sign_on_cell;  ///< 1 where the edge's normal points out of the cell, and otherwise -1.

    std::vector<point> edge_position, edge_normal;
    std::vector<double> edge_length;    ///< Between its vertices.
    std::vector<double> edge_distance;  ///< Between its cells.
    table<int, 2> cells_on_edge, vertices_on_edge;
    table<int, 10> edges_on_edge;       ///< The other edges of its two cells.
    table<double, 10> weights_on_edge;  ///< They give the tangential velocity from the normal ones on those edges.

    std::vector<point> vertex_position;
    std::vector<double> vertex_area;  ///< Of the triangle between its cells.
    table<int, 3> cells_on_vertex, edges_on_vertex;
    table<double, 3> kites_on_vertex;  ///< The area that the triangle shares with each cell.
    table<double, 3> sign_on_vertex;   ///< 1 where the edge's normal goes anticlockwise round it, and otherwise -1.
};

/// The area of the rhombus between an edge's cells and vertices, taken as flat.
inline double edge_area(voronoi_mesh const& mesh, std::size_t e) {
    return mesh.edge_length[e] * mesh.edge_distance[e] / 2;
}

constexpr std::int64_t cells_at(int level) { return (std::int64_t{10} << (2 * level)) + 2; }

/// The dual of `centroidal_triangulation(level)`: twelve pentagons, and hexagons.
voronoi_mesh make_mesh(int level, double radius);

}  // namespace examples::mesh_shallow_water
