// Copies between the mesh's host arrays and a backend's fields and connectivities.
#pragma once

#include "mesh_shallow_water/mesh.hpp"
#include "mesh_shallow_water/williamson.hpp"

#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

#include <cstddef>
#include <type_traits>
#include <vector>

namespace examples::mesh_shallow_water {

namespace iso = isotach;
using iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::slot;

template <class Backend, class... Dimensions>
using field_on = iso::field<double, typename Backend::memory_space, iso::domain<std::remove_const_t<Dimensions>...>>;

auto host_view(auto along, std::vector<double> const& values, char const* name) {
    return iso::view(values.data(), iso::domain{along.range(0, std::ssize(values))}, {1}, name);
}

template <class T, std::size_t Slots>
auto host_view(auto along, table<T, Slots> const& rows, char const* name) {
    iso::domain const bounds{along.range(0, std::ssize(rows)), slot.range(0, Slots)};
    return iso::view(reinterpret_cast<T const*>(rows.data()), bounds, {iso::index{Slots}, 1}, name);
}

/// A mesh that one rank has to itself. It answers as the result of `isotach::partition_mesh` does.
struct undivided {
    iso::index cells = 0, edges = 0, vertices = 0;

    [[nodiscard]] auto bounds(decltype(cell)) const { return iso::domain{cell.range(0, cells)}; }
    [[nodiscard]] auto bounds(decltype(edge)) const { return iso::domain{edge.range(0, edges)}; }
    [[nodiscard]] auto bounds(decltype(vertex)) const { return iso::domain{vertex.range(0, vertices)}; }
    [[nodiscard]] auto owned(auto along) const { return bounds(along); }
    [[nodiscard]] auto part(auto along) const { return bounds(along); }
    [[nodiscard]] static iso::index global_index(auto, iso::index n) { return n; }
};

/// This rank's rows of `global`.
template <class Row>
[[gnu::cold]] std::vector<Row> local_rows(auto const& parts, auto along, std::vector<Row> const& global) {
    std::vector<Row> local(static_cast<std::size_t>(parts.bounds(along).size()));
    for (iso::index n = 0; n < std::ssize(local); ++n) local[n] = global[parts.global_index(along, n)];
    return local;
}

/// A field along a dimension of the mesh, and also along `slot` if `host` is a table.
[[gnu::cold]] auto upload_rows(auto const& backend, auto along, auto const& host, char const* name) {
    auto const source = host_view(along, host, name);
    auto field = iso::make_field<double>(backend, source.bounds(), name);
    iso::copy(backend, iso::into(field), source);
    backend.wait();
    return field;
}

auto upload(auto const& backend, auto const& parts, auto along, auto const& global, char const* name) {
    return upload_rows(backend, along, local_rows(parts, along, global), name);
}

/// The values of a field that lies along one dimension, from index 0.
std::vector<double> download(auto const& backend, auto const& field) {
    std::vector<double> host(static_cast<std::size_t>(field.bounds().size()));
    iso::copy(backend, iso::into(iso::view(host.data(), field.bounds(), {1})), field);
    backend.wait();
    return host;
}

/// The connectivity from each of `rows`, which lie along `from`, into the range `to`.
template <iso::completeness Kind = iso::complete, std::size_t Slots>
auto bind_table(auto const& backend, auto from, table<int, Slots> const& rows, auto to, char const* name) {
    return iso::make_connectivity<Slots, Kind>(backend, host_view(from, rows, name), to, {.missing = {no_neighbour}});
}

/// The scheme's connectivities, in one memory space.
template <class Memory>
struct mesh_tables {
    template <class From, class To, int Slots, iso::completeness Kind = iso::complete>
    using neighbours = iso::connectivity<Memory, From, To, Slots, Kind>;

    neighbours<decltype(cell), decltype(edge), 6, iso::incomplete> c2e;
    neighbours<decltype(edge), decltype(cell), 2> e2c;
    neighbours<decltype(edge), decltype(vertex), 2> e2v;
    neighbours<decltype(edge), decltype(edge), 10, iso::incomplete> e2e;
    neighbours<decltype(vertex), decltype(cell), 3> v2c;
    neighbours<decltype(vertex), decltype(edge), 3> v2e;
    ISOTACH_MEMBERS(c2e, e2c, e2v, e2e, v2c, v2e);
};

template <class Backend>
using tables_on = mesh_tables<typename Backend::memory_space>;

/// Those of the whole mesh.
template <class Backend>
[[gnu::cold]] tables_on<Backend> bind_tables(Backend const& backend, voronoi_mesh const& mesh) {
    auto const cells = cell.range(0, std::ssize(mesh.cell_area));
    auto const edges = edge.range(0, std::ssize(mesh.edge_length));
    auto const vertices = vertex.range(0, std::ssize(mesh.vertex_area));
    return {.c2e = bind_table<iso::incomplete>(backend, cell, mesh.edges_on_cell, edges, "edges_on_cell"),
            .e2c = bind_table(backend, edge, mesh.cells_on_edge, cells, "cells_on_edge"),
            .e2v = bind_table(backend, edge, mesh.vertices_on_edge, vertices, "vertices_on_edge"),
            .e2e = bind_table<iso::incomplete>(backend, edge, mesh.edges_on_edge, edges, "edges_on_edge"),
            .v2c = bind_table(backend, vertex, mesh.cells_on_vertex, cells, "cells_on_vertex"),
            .v2e = bind_table(backend, vertex, mesh.edges_on_vertex, edges, "edges_on_vertex")};
}

ISOTACH_BUNDLE(triangles, area, f, sign, kite);
ISOTACH_BUNDLE(geometry, cell_area, cell_sign, l, d, weight, triangle);

/// The scheme's coefficients on all of a rank's points, in a backend's memory.
[[gnu::cold]] auto upload_geometry(auto const& backend, auto const& parts, voronoi_mesh const& mesh) {
    return geometry{
        .cell_area = upload(backend, parts, cell, mesh.cell_area, "cell_area"),
        .cell_sign = upload(backend, parts, cell, mesh.sign_on_cell, "sign_on_cell"),
        .l = upload(backend, parts, edge, mesh.edge_length, "edge_length"),
        .d = upload(backend, parts, edge, mesh.edge_distance, "edge_distance"),
        .weight = upload(backend, parts, edge, mesh.weights_on_edge, "weights_on_edge"),
        .triangle = triangles{.area = upload(backend, parts, vertex, mesh.vertex_area, "vertex_area"),
                              .f = upload(backend, parts, vertex, coriolis(mesh), "f"),
                              .sign = upload(backend, parts, vertex, mesh.sign_on_vertex, "sign_on_vertex"),
                              .kite = upload(backend, parts, vertex, mesh.kites_on_vertex, "kites_on_vertex")}};
}

}  // namespace examples::mesh_shallow_water
