#include "globe/sphere.hpp"

#include <isotach/panels/panel_grid.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace examples::globe {
namespace {

using std::numbers::pi;

vector cross(vector const& a, vector const& b) {
    return {(a[1] * b[2]) - (a[2] * b[1]), (a[2] * b[0]) - (a[0] * b[2]), (a[0] * b[1]) - (a[1] * b[0])};
}

/// In balance, round `axis`, with the speed and the surface that it has on its equator.
flow solid_rotation(vector const& axis, double speed, double surface) {
    double const drop = ((radius * rotation * speed) + (speed * speed / 2)) / gravity;
    return {.axis = axis,
            .surface = [=](place const& at, std::int64_t) { return surface - (drop * std::pow(dot(axis, at.up), 2)); },
            .wind = [=](place const& at,
                        std::int64_t) { return cross({speed * axis[0], speed * axis[1], speed * axis[2]}, at.up); }};
}

}  // namespace

double dot(vector const& a, vector const& b) { return (a[0] * b[0]) + (a[1] * b[1]) + (a[2] * b[2]); }

double cube::spacing() const { return pi / 2 / static_cast<double>(size); }

double cube::tangent(double n) const { return std::tan((n * spacing()) - (pi / 4)); }

place cube::at(std::int64_t x, std::int64_t y, std::int64_t panel) const {
    auto const& [first, second, centre] = isotach::cube_axes.at(static_cast<std::size_t>(panel));
    double const a = tangent(static_cast<double>(x) + 0.5), b = tangent(static_cast<double>(y) + 0.5);
    place found{};
    for (std::size_t n = 0; n < 3; ++n)
        found.up[n] = (centre[n] + (a * first[n]) + (b * second[n])) / std::hypot(1, a, b);
    found.longitude = std::atan2(-found.up[1], -found.up[0]) + pi;
    found.latitude = std::atan2(found.up[2], std::hypot(found.up[0], found.up[1]));
    found.east = {-std::sin(found.longitude), std::cos(found.longitude), 0};
    found.north = cross(found.up, found.east);
    return found;
}

double cube::displacement(std::int64_t across, std::int64_t along) const {
    if (across >= 0 && across < size) return 0;
    double const own = tangent(static_cast<double>(along) + 0.5);
    return (std::atan(own / std::abs(tangent(static_cast<double>(across) + 0.5))) - std::atan(own)) / spacing();
}

flow steady_flow() {
    return solid_rotation({-std::sqrt(0.5), 0, std::sqrt(0.5)}, 2 * pi * radius / (12 * day), 2.94e4 / gravity);
}

flow flow_over_mountain() {
    flow made = solid_rotation({0, 0, 1}, 20, 5960);
    made.bottom = [](place const& at) {
        return 2000 * std::max(0.0, 1 - (std::hypot(at.longitude - (1.5 * pi), at.latitude - (pi / 6)) / (pi / 9)));
    };
    return made;
}

}  // namespace examples::globe
