// Nabla as a modeller writes it: a stage on the edges and one on the vertices, with nothing said about the schedule.
#pragma once

#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

namespace perftests {

namespace iso = isotach;

inline constexpr iso::stencil edge_flux = [](auto e2v, auto p, auto normal_x, auto normal_y) {
    auto mean = 0.5 * (p(e2v[0]) + p(e2v[1]));
    return iso::tuple(mean * normal_x(), mean * normal_y());
};

inline constexpr iso::stencil vertex_sum = [](auto v2e, auto sign, auto volume, auto flux_x, auto flux_y) {
    auto [x, y] = iso::sum_over(v2e, sign, [&](auto e) { return iso::tuple(flux_x(e), flux_y(e)); });
    return iso::tuple(x / volume(), y / volume());
};

inline constexpr auto nabla = [](auto e2v, auto v2e, auto sign, auto volume, auto p, auto normal_x, auto normal_y) {
    auto [flux_x, flux_y] = edge_flux(e2v, p, normal_x, normal_y);
    return vertex_sum(v2e, sign, volume, flux_x, flux_y);
};

}  // namespace perftests
