#include "mesh_shallow_water/mesh.hpp"

#include <algorithm>
#include <utility>

namespace examples::mesh_shallow_water {
namespace {

int slot_of(int value, auto const& row) { return static_cast<int>(std::ranges::find(row, value) - row.begin()); }

double outward(voronoi_mesh const& mesh, int c, int e) { return mesh.cells_on_edge[e][0] == c ? 1 : -1; }

void measure_edges(voronoi_mesh& mesh, double radius) {
    for (int e = 0; e < std::ssize(mesh.cells_on_edge); ++e) {
        point const from = mesh.cell_position[mesh.cells_on_edge[e][0]];
        point const to = mesh.cell_position[mesh.cells_on_edge[e][1]];
        auto const [right, left] = mesh.vertices_on_edge[e];
        mesh.edge_position.push_back(unit(from + to));
        mesh.edge_normal.push_back(unit(to - from));
        mesh.edge_length.push_back(radius * arc(mesh.vertex_position[right], mesh.vertex_position[left]));
        mesh.edge_distance.push_back(radius * arc(from, to));
    }
}

/// Cells and triangles are both sums of kites, so they cover the same area.
void measure_kites(voronoi_mesh& mesh, double radius) {
    std::size_t const vertices = mesh.vertex_position.size();
    mesh.cell_area.resize(mesh.cell_position.size());
    mesh.vertex_area.resize(vertices);
    mesh.kites_on_vertex.resize(vertices);
    mesh.sign_on_vertex.resize(vertices);
    for (int v = 0; std::cmp_less(v, vertices); ++v)
        for (int n = 0; n < 3; ++n) {
            int const c = mesh.cells_on_vertex[v][n];
            int const ahead = mesh.edges_on_vertex[v][n], behind = mesh.edges_on_vertex[v][(n + 2) % 3];
            point const centre = mesh.cell_position[c], corner = mesh.vertex_position[v];
            double const kite =
                radius * radius *
                (area(centre, mesh.edge_position[ahead], corner) + area(centre, corner, mesh.edge_position[behind]));
            mesh.kites_on_vertex[v][n] = kite;
            mesh.sign_on_vertex[v][n] = outward(mesh, c, ahead);
            mesh.vertex_area[v] += kite;
            mesh.cell_area[c] += kite;
        }
}

/// The vertex that ends edge `e` on the way anticlockwise round cell `c`.
int vertex_after(voronoi_mesh const& mesh, int c, int e) {
    return mesh.vertices_on_edge[e][mesh.cells_on_edge[e][0] == c ? 1 : 0];
}

/// The edge that follows that vertex.
int edge_after(voronoi_mesh const& mesh, int c, int e) {
    int const v = vertex_after(mesh, c, e);
    return mesh.edges_on_vertex[v][(slot_of(c, mesh.cells_on_vertex[v]) + 2) % 3];
}

void walk_cells(voronoi_mesh& mesh) {
    mesh.edges_on_cell.resize(mesh.cell_position.size());
    mesh.sign_on_cell.resize(mesh.cell_position.size());
    for (auto& row : mesh.edges_on_cell) row.fill(no_neighbour);
    for (int first = 0; first < std::ssize(mesh.cells_on_edge); ++first)
        for (int const c : mesh.cells_on_edge[first]) {
            if (mesh.edges_on_cell[c][0] != no_neighbour) continue;
            for (int e = first, n = 0; n == 0 || e != first; e = edge_after(mesh, c, e), ++n) {
                mesh.edges_on_cell[c][n] = e;
                mesh.sign_on_cell[c][n] = outward(mesh, c, e);
            }
        }
}

/// TRiSK's weights: w(e, f) = +-(1/2 - the share of the cell in the kites between e and f) length(f) / distance(e).
void weigh_edges(voronoi_mesh& mesh) {
    mesh.edges_on_edge.resize(mesh.cells_on_edge.size());
    mesh.weights_on_edge.resize(mesh.cells_on_edge.size());
    for (int e = 0; e < std::ssize(mesh.cells_on_edge); ++e) {
        mesh.edges_on_edge[e].fill(no_neighbour);
        int n = 0;
        for (int const c : mesh.cells_on_edge[e]) {
            double share = 0;
            for (int last = e, f = edge_after(mesh, c, e); f != e; last = f, f = edge_after(mesh, c, f), ++n) {
                int const v = vertex_after(mesh, c, last);
                share += mesh.kites_on_vertex[v][slot_of(c, mesh.cells_on_vertex[v])] / mesh.cell_area[c];
                mesh.edges_on_edge[e][n] = f;
                mesh.weights_on_edge[e][n] = outward(mesh, c, e) * outward(mesh, c, f) * (0.5 - share) *
                                             mesh.edge_length[f] / mesh.edge_distance[e];
            }
        }
    }
}

}  // namespace

voronoi_mesh make_mesh(int level, double radius) {
    triangulation dual = centroidal_triangulation(level);
    voronoi_mesh mesh;
    for (auto const [a, b, c] : dual.corners)
        mesh.vertex_position.push_back(circumcentre(dual.points[a], dual.points[b], dual.points[c]));
    mesh.cell_position = std::move(dual.points);
    mesh.cells_on_edge = std::move(dual.ends);
    mesh.vertices_on_edge = std::move(dual.flanks);
    mesh.cells_on_vertex = std::move(dual.corners);
    mesh.edges_on_vertex = std::move(dual.sides);
    measure_edges(mesh, radius);
    measure_kites(mesh, radius);
    walk_cells(mesh);
    weigh_edges(mesh);
    return mesh;
}

}  // namespace examples::mesh_shallow_water
