#include "transport/grid.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <numbers>

namespace examples::transport {
namespace {

constexpr double radius = 6.37122e6;  // m
constexpr double degree = std::numbers::pi / 180;

/// A cell's outgoing face values are at most twice its mean, so it stays positive up to 1/2.
constexpr double courant_number = 0.45;

/// Calm air sets no limit of its own.
constexpr double longest_step = 3600;  // s

/// Centred differences, which turn one-sided at an edge or a pole.
void set_weights(face_set& faces, std::vector<double> const& positions, bool periodic) {
    std::size_t const cells = positions.size() - 1;
    auto const width = [&](std::size_t cell) { return positions[(cell % cells) + 1] - positions[cell % cells]; };
    faces.behind.assign(cells + 2, 0);
    faces.ahead.assign(cells + 2, 0);
    for (std::size_t slot = 0; slot < cells + 2; ++slot) {
        std::size_t const cell = (slot + cells - 1) % cells;
        double const to_behind = periodic || cell > 0 ? width(cell) + width(cell + cells - 1) : 0;
        double const to_ahead = periodic || cell + 1 < cells ? width(cell) + width(cell + 1) : 0;
        if (to_behind > 0) faces.behind[slot] = width(cell) / (to_behind + to_ahead);
        if (to_ahead > 0) faces.ahead[slot] = width(cell) / (to_behind + to_ahead);
    }
}

}  // namespace

grid make_grid(winds const& corners) {
    iso::index const nx = std::ssize(corners.longitude) - 1;
    iso::index const ny = std::ssize(corners.latitude) - 1;
    auto const lon = [&](iso::index x) { return degree * corners.longitude[static_cast<std::size_t>(x)]; };
    auto const lat = [&](iso::index y) { return degree * corners.latitude[static_cast<std::size_t>(y)]; };
    // The cosine as a sine, which is exactly zero at a pole: nothing may leak out there.
    auto const cos_lat = [&](iso::index y) {
        return std::sin(degree * (90 - std::abs(corners.latitude[static_cast<std::size_t>(y)])));
    };
    auto const area = [&](auto x, auto y) {
        return radius * radius * (lon(x + 1) - lon(x)) * (std::sin(lat(y + 1)) - std::sin(lat(y)));
    };
    auto const flow_x = [&](auto x, auto y) {
        return (corners.u(x, y) + corners.u(x, y + 1)) / 2 * radius * (lat(y + 1) - lat(y));
    };
    auto const flow_y = [&](auto x, auto y) {
        return (corners.v(x, y) + corners.v(x + 1, y)) / 2 * radius * cos_lat(y) * (lon(x + 1) - lon(x));
    };

    grid cells;
    cells.periodic = corners.periodic;
    cells.area = tabulate(nx, ny, area);
    cells.x.flow = tabulate(nx + 1, ny, flow_x);
    cells.y.flow = tabulate(nx, ny + 1, flow_y);
    set_weights(cells.x, corners.longitude, corners.periodic);
    set_weights(cells.y, corners.latitude, false);
    for (iso::index const x : {iso::index{0}, nx})
        if (!corners.periodic)
            cells.x.edges.push_back({iso::domain{i.range(x, x + 1), j.range(0, ny)}, x == 0 ? -1.0 : 1.0});
    for (iso::index const y : {iso::index{0}, ny})
        if (cos_lat(y) > 0)
            cells.y.edges.push_back({iso::domain{i.range(0, nx), j.range(y, y + 1)}, y == 0 ? -1.0 : 1.0});
    return cells;
}

double stable_step(grid const& cells) {
    double step = longest_step;
    for (iso::index y = 0; y < cells.area.ny; ++y) {
        for (iso::index x = 0; x < cells.area.nx; ++x) {
            double out = 0;
            double in = 0;
            for (double const outward :
                 {-cells.x.flow(x, y), cells.x.flow(x + 1, y), -cells.y.flow(x, y), cells.y.flow(x, y + 1)})
                (outward > 0 ? out : in) += std::abs(outward);
            if (out + in > 0) step = std::min(step, courant_number * cells.area(x, y) / std::max(out, in));
        }
    }
    return step;
}

double integral(grid const& cells, plane const& density) {
    // Summing by rows keeps the rounding error of a fine grid well below the drift that it is used to measure.
    double total = 0;
    for (iso::index y = 0; y < density.ny; ++y) {
        double row = 0;
        for (iso::index x = 0; x < density.nx; ++x) row += cells.area(x, y) * density(x, y);
        total += row;
    }
    return total;
}

}  // namespace examples::transport
