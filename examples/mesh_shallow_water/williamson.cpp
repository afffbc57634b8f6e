#include "mesh_shallow_water/williamson.hpp"

#include <isotach/isotach.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>

namespace examples::mesh_shallow_water {
namespace {

namespace iso = isotach;

constexpr iso::stencil product = [](auto a, auto b) { return a() * b(); };

double mass(voronoi_mesh const& mesh, std::vector<double> const& h) {
    iso::domain const cells{iso::dims::i.range(0, std::ssize(h))};
    return iso::reduce<product>(iso::naive{}, cells, iso::op::exact_sum, iso::view(mesh.cell_area.data(), cells, {1}),
                                iso::view(h.data(), cells, {1}));
}

double l2_error(std::vector<double> const& found, std::vector<double> const& exact, auto const& area) {
    double error = 0, size = 0;
    for (std::size_t n = 0; n < exact.size(); ++n) {
        error += area(n) * (found[n] - exact[n]) * (found[n] - exact[n]);
        size += area(n) * exact[n] * exact[n];
    }
    return std::sqrt(error / size);
}

}  // namespace

host_state steady_flow(voronoi_mesh const& mesh) {
    constexpr double u0 = 2 * std::numbers::pi * earth_radius / (12 * day);
    constexpr double equator = 2.94e4, fall = (earth_radius * rotation * u0) + (u0 * u0 / 2);
    host_state flow;
    for (point const at : mesh.cell_position) flow.h.push_back((equator - (fall * at.z * at.z)) / gravity);
    for (std::size_t e = 0; e < mesh.edge_position.size(); ++e)
        flow.u.push_back(dot(cross({0, 0, u0}, mesh.edge_position[e]), mesh.edge_normal[e]));
    return flow;
}

std::vector<double> coriolis(voronoi_mesh const& mesh) {
    std::vector<double> f;
    f.reserve(mesh.vertex_position.size());
    for (point const at : mesh.vertex_position) f.push_back(2 * rotation * at.z);
    return f;
}

errors errors_of(voronoi_mesh const& mesh, host_state const& flow) {
    host_state const exact = steady_flow(mesh);
    double const initial_mass = mass(mesh, exact.h);
    return {.h = l2_error(flow.h, exact.h, [&](auto c) { return mesh.cell_area[c]; }),
            .u = l2_error(flow.u, exact.u, [&](auto e) { return edge_area(mesh, e); }),
            .mass = (mass(mesh, flow.h) - initial_mass) / initial_mass};
}

}  // namespace examples::mesh_shallow_water
