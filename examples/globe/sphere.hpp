// The equiangular cubed sphere on the host: where its cells lie, and the flows that start on it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

namespace examples::globe {

inline constexpr double radius = 6.37122e6;   // m
inline constexpr double rotation = 7.292e-5;  // 1/s
inline constexpr double gravity = 9.80616;    // m/s^2
inline constexpr double day = 86400;          // s

using vector = std::array<double, 3>;

double dot(vector const& a, vector const& b);

/// A point of the unit sphere, with its local directions.
struct place {
    vector up, east, north;
    double longitude, latitude;  ///< Radians, from 0 to 2 pi and from -pi/2 to pi/2.
};

/// A panel's coordinate lines go on beyond its edges.
struct cube {
    std::int64_t size;  ///< Cells along an edge.

    /// Of a cell, in radians.
    [[nodiscard]] double spacing() const;
    /// The tangent of the angle from a panel's middle to the face `n`. Halves give the cells' centres.
    [[nodiscard]] double tangent(double n) const;
    [[nodiscard]] place at(std::int64_t x, std::int64_t y, std::int64_t panel) const;
    /// How many cells along the edge the point `across`, `along` of a halo lies from the cell that is copied there.
    [[nodiscard]] double displacement(std::int64_t across, std::int64_t along) const;
};

struct flow {
    vector axis{0, 0, 1};  ///< Of the planet's rotation.
    std::function<double(place const&)> bottom = [](place const&) { return 0.0; };
    /// These two also get the cell's number, with the first dimension fastest.
    std::function<double(place const&, std::int64_t)> surface{};
    std::function<vector(place const&, std::int64_t)> wind{};
};

/// Williamson's test 2, turned by 45 degrees.
flow steady_flow();
/// Williamson's test 5.
flow flow_over_mountain();

}  // namespace examples::globe
