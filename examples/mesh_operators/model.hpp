// Gradient, divergence, curl and Laplacian by finite volumes, on polygons of any shape.
// A scalar has values at cells and at vertices, and a vector has its normal and tangential components at edges.
#pragma once

#include "mesh_operators/mesh.hpp"
#include "mesh_operators/transfer.hpp"

#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace examples::mesh_operators {

using iso::dims::cell, iso::dims::edge, iso::dims::slot, iso::dims::vertex;

inline constexpr iso::stencil slope_along = [](auto e2v, auto p, auto length) {
    return (p(e2v[1]) - p(e2v[0])) / length();
};

/// Solves p(to) - p(from) = distance across + skew along, so the mesh need not be orthogonal. It is 0 at a coast.
inline constexpr iso::stencil slope_across = [](auto e2c, auto p, auto along, auto distance, auto skew) {
    return iso::if_present(e2c[0], e2c[1],
                           [&](auto from, auto to) { return (p(to) - p(from) - skew() * along()) / distance(); });
};

inline constexpr auto slopes = [](auto e2c, auto e2v, auto length, auto distance, auto skew, auto p_cell,
                                  auto p_vertex) {
    auto along = slope_along(e2v, p_vertex, length);
    return iso::tuple(slope_across(e2c, p_cell, along, distance, skew), along);
};

/// Adds the integral of u round a cell, over its area. For normal components that is the divergence (Gauss), and for
/// tangential ones the curl (Stokes).
inline constexpr iso::stencil add_contour = [](auto total, auto c2e, auto sign, auto area, auto length, auto u) {
    return total() + iso::sum_over(c2e, sign, [&](auto e) { return u(e) * length(e); }) / area();
};

inline constexpr auto add_laplacian = [](auto total, auto c2e, auto sign, auto area, auto length, auto e2c, auto e2v,
                                         auto distance, auto skew, auto p_cell, auto p_vertex) {
    auto across = slope_across(e2c, p_cell, slope_along(e2v, p_vertex, length), distance, skew);
    return add_contour(total, c2e, sign, area, length, across);
};

template <class Backend, auto from, auto to, int Slots, iso::completeness Kind>
using links = iso::connectivity<typename Backend::memory_space, decltype(from), decltype(to), Slots, Kind>;

template <class Backend>
class model {
public:
    using cell_field = field<Backend, cell>;
    using edge_field = field<Backend, edge>;
    using vertex_field = field<Backend, vertex>;

    model(Backend backend, mesh const& host)
        : backend_(backend),
          e2c_(iso::make_connectivity<2, iso::incomplete>(backend, pairs(host.edge_cells, "edge_cells"),
                                                          cell.range(0, host.cells), {.missing = {-1}})),
          e2v_(iso::make_connectivity<2>(backend, pairs(host.edge_vertices, "edge_vertices"),
                                         vertex.range(0, host.vertices))),
          area_(upload<cell>(backend, host.area, "area")),
          zero_(upload<cell>(backend, std::vector<double>(host.area.size()), "zero")),
          length_(upload<edge>(backend, host.length, "length")),
          distance_(upload<edge>(backend, host.distance, "distance")),
          skew_(upload<edge>(backend, host.skew, "skew")) {
        for (int first = 0; first < host.slots; first += batch) sides_.push_back(bind_sides(host, first));
    }

    void gradient(edge_field& normal, edge_field& tangential, cell_field const& p_cell,
                  vertex_field const& p_vertex) const {
        iso::run<slopes>(backend_, normal.bounds(), iso::into(normal, tangential), e2c_, e2v_, length_, distance_,
                         skew_, p_cell, p_vertex);
    }

    void divergence(cell_field& out, edge_field const& normal) const { sum_sides<add_contour>(out, normal); }

    void curl(cell_field& out, edge_field const& tangential) const { sum_sides<add_contour>(out, tangential); }

    void laplacian(cell_field& out, cell_field const& p_cell, vertex_field const& p_vertex) const {
        sum_sides<add_laplacian>(out, e2c_, e2v_, distance_, skew_, p_cell, p_vertex);
    }

private:
    /// A connectivity's width is fixed at compile time, so polygons with more sides than this take several runs.
    static constexpr int batch = 8;

    struct sides {
        links<Backend, cell, edge, batch, iso::incomplete> c2e;
        field<Backend, cell, slot> sign;
    };

    static auto pairs(table const& rows, char const* name) {
        return iso::view(rows.data(), iso::domain{slot.range(0, 2), edge.range(0, std::ssize(rows) / 2)}, {1, 2}, name);
    }

    [[nodiscard]] sides bind_sides(mesh const& host, int first) const {
        int const count = std::min(batch, host.slots - first);
        auto sign =
            iso::make_field<double>(backend_, iso::domain{cell.range(0, host.cells), slot.range(0, batch)}, "sign");
        for (int n = 0; n < batch; ++n) {
            std::vector<double> column(host.area.size());
            for (std::size_t row = 0; n < count && row < column.size(); ++row)
                column[row] = host.sign[(row * host.slots) + first + n];
            upload_to(backend_, sign.origin() + (n * sign.stride(slot)), column);
        }
        iso::domain const part{cell.range(0, host.cells), slot.range(0, count)};
        auto const edges = iso::view(host.cell_edges.data() + first, part, {host.slots, 1}, "cell_edges");
        return {iso::make_connectivity<batch, iso::incomplete>(backend_, edges, edge.range(0, host.edges),
                                                               {.missing = {-1}}),
                std::move(sign)};
    }

    template <auto const& Program>
    void sum_sides(cell_field& out, auto const&... inputs) const {
        cell_field const* total = &zero_;
        for (auto const& [c2e, sign] : sides_) {
            iso::run<Program>(backend_, out.bounds(), iso::into(out), *total, c2e, sign, area_, length_, inputs...);
            total = &out;
        }
    }

    Backend backend_;
    links<Backend, edge, cell, 2, iso::incomplete> e2c_;
    links<Backend, edge, vertex, 2, iso::complete> e2v_;
    std::vector<sides> sides_;
    cell_field area_, zero_;
    edge_field length_, distance_, skew_;
};

}  // namespace examples::mesh_operators
