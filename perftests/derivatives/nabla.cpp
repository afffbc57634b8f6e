// The derivatives of nabla by its field, on the mesh and in the two layouts of its own benchmark.
#include <isotach/derivative/checks.hpp>

#include <array>

#include "derivatives/compare.hpp"
#include "harness/meshes.hpp"
#include "nabla_program.hpp"

namespace perftests {
namespace {

using iso::dims::edge, iso::dims::k, iso::dims::slot, iso::dims::vertex;

template <class Entry, std::size_t Slots>
auto rows_of(auto dimension, std::vector<std::array<Entry, Slots>> const& rows) {
    return iso::view(rows.front().data(), iso::domain{slot.range(0, Slots), dimension.range(0, rows.size())},
                     {1, Slots});
}

/// `columns(indices, within)` orders the two dimensions of a field.
bool time_layout(std::string const& name, mesh const& grid, auto const& columns) {
    backend const device;
    auto const vertices = vertex.range(0, grid.vertices());
    auto const edges = edge.range(0, grid.edges());
    auto const e2v = iso::make_connectivity<2>(device, rows_of(edge, grid.e2v), vertices);
    auto const v2e = iso::make_connectivity<mesh::slots, iso::incomplete>(device, rows_of(vertex, grid.v2e), edges,
                                                                          {.missing = {mesh::missing}});
    auto sign = iso::make_field<double>(device, columns(vertices, slot.range(0, mesh::slots)));
    auto volume = iso::make_field<double>(device, iso::domain{vertices});
    iso::copy(device, iso::into(sign), rows_of(vertex, grid.signs));
    iso::copy(device, iso::into(volume), iso::view(grid.volumes.data(), volume.bounds(), {1}));
    auto const make = [&](auto location, auto indices, double seed) {
        auto made = iso::make_field<double>(device, columns(indices, k.range(0, 80)));
        iso::run<pattern>(device, made.bounds(), iso::into(made), iso::position(location), 0, iso::position(k), seed);
        return made;
    };
    auto const p = make(vertex, vertices, 0.1);
    auto const dp = make(vertex, vertices, 0.2);
    std::array const normal{make(edge, edges, 0.3), make(edge, edges, 0.4)};
    std::array const seed{make(vertex, vertices, 0.5), make(vertex, vertices, 0.6)};
    std::array out{make(vertex, vertices, 0), make(vertex, vertices, 0)};
    auto gradient = make(vertex, vertices, 0);
    auto const where = p.bounds();
    return compare(
        name,
        [&] {
            iso::run<nabla>(device, where, iso::into(out[0], out[1]), e2v, v2e, sign, volume, p, normal[0], normal[1]);
        },
        [&] {
            iso::run<iso::tangent<nabla, 4>>(device, where, iso::into(out[0], out[1]), e2v, v2e, sign, volume, p,
                                             normal[0], normal[1], dp);
        },
        [&] {
            iso::run<iso::adjoint<nabla, 4>>(device, where, iso::into(gradient), e2v, v2e, sign, volume, p, normal[0],
                                             normal[1], seed[0], seed[1]);
        },
        [&] { return iso::dot_product_error(device, dp, gradient, out, seed); });
}

}  // namespace

bool time_nabla() {
    mesh const grid = meshes::regular({512, 512, 80});
    return time_layout("nabla_levels", grid, [](auto indices, auto within) { return iso::domain{within, indices}; }) &&
           time_layout("nabla_index", grid, [](auto indices, auto within) { return iso::domain{indices, within}; });
}

}  // namespace perftests
