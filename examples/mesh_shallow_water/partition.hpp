// Dividing the mesh among MPI ranks, and collecting its fields again.
#pragma once

#include "common/ranks.hpp"
#include "mesh_shallow_water/transfer.hpp"

#include <isotach/distributed/mesh.hpp>
#include <isotach/isotach.hpp>

#ifdef EXAMPLES_HAVE_METIS
#include <isotach/distributed/metis.hpp>
#endif

#include <cstddef>
#include <vector>

namespace examples::mesh_shallow_water {

using host_tables = tables_on<iso::naive>;

inline std::vector<int> owners_of_cells(host_tables const& t) {
#ifdef EXAMPLES_HAVE_METIS
    return iso::metis_owners(ranks::count(), t.c2e, t.e2c);
#else
    // Cells with close numbers lie close together, so even shares of the numbers make fair parts.
    std::vector<int> owners(static_cast<std::size_t>(t.c2e.rows().size()));
    for (std::size_t c = 0; c < owners.size(); ++c) owners[c] = static_cast<int>(c * ranks::count() / owners.size());
    return owners;
#endif
}

/// An edge or a vertex goes with its first cell.
[[gnu::cold]] inline auto partition(host_tables const& t, undivided const& whole) {
    constexpr int links = 3;  // from an edge to those beside it, to their vertices, and to the cells and edges of those
    std::vector<int> of_cells, of_edges, of_vertices;
    ranks::together([&] {
        of_cells = owners_of_cells(t);
        of_edges = iso::owners_following(of_cells, t.e2c);
        of_vertices = iso::owners_following(of_cells, t.v2c);
    });
    return iso::partition_mesh(MPI_COMM_WORLD, links, iso::through(t.c2e, t.e2c, t.e2v, t.e2e, t.v2c, t.v2e),
                               iso::owned_by(cell.range(0, whole.cells), of_cells),
                               iso::owned_by(edge.range(0, whole.edges), of_edges),
                               iso::owned_by(vertex.range(0, whole.vertices), of_vertices));
}

template <class Backend>
[[gnu::cold]] tables_on<Backend> local_tables(Backend const& backend, auto const& parts, host_tables const& t) {
    tables_on<Backend> local;
    iso::map([&](auto& own, auto const& global) { own = parts.local(backend, global); }, local, t);
    return local;
}

/// All `count` values of a field, in their global order. Only the first rank gets any.
[[gnu::cold]] std::vector<double> collect(auto const& backend, auto const& parts, auto const& field, auto along,
                                          iso::index count) {
    std::vector<double> host;
    ranks::on_first([&] { host.resize(static_cast<std::size_t>(count)); });
    iso::domain const bounds{along.range(0, std::ssize(host))};
    iso::gather(backend, parts, iso::into(iso::view(host.data(), bounds, {1})), field);
    backend.wait();
    return host;
}

}  // namespace examples::mesh_shallow_water
