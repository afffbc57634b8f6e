#include "mesh_shallow_water/triangulation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace examples::mesh_shallow_water {
namespace {

/// Numbers the points and finds the edges of a closed surface on which at most six edges meet.
triangulation connect(std::vector<point> const& points, table<int, 3> corners) {
    triangulation made;
    std::vector<int> number(points.size(), -1);
    for (auto& triangle : corners)
        for (int& corner : triangle) {
            if (number[corner] < 0) {
                number[corner] = static_cast<int>(made.points.size());
                made.points.push_back(points[corner]);
            }
            corner = number[corner];
        }

    std::vector<std::vector<int>> leaving(points.size());
    made.sides.resize(corners.size());
    for (int t = 0; t < std::ssize(corners); ++t)
        for (int n = 0; n < 3; ++n) {
            int const from = corners[t][n], to = corners[t][(n + 1) % 3];
            auto const known = std::ranges::find(leaving[to], from, [&](int e) { return made.ends[e][1]; });
            if (known != leaving[to].end()) {
                made.sides[t][n] = *known;
                made.flanks[*known][0] = t;
            } else {
                made.sides[t][n] = static_cast<int>(made.ends.size());
                leaving[from].push_back(made.sides[t][n]);
                made.ends.push_back({from, to});
                made.flanks.push_back({-1, t});
            }
        }
    made.corners = std::move(corners);
    return made;
}

/// Points 0 to 9 zigzag eastward round the equator, and 10 and 11 are the poles.
triangulation icosahedron() {
    std::vector<point> points;
    table<int, 3> corners;
    for (int n = 0; n < 10; ++n) {
        double const longitude = n * std::numbers::pi / 5;
        bool const north = n % 2 == 0;
        int const next = (n + 1) % 10, beyond = (n + 2) % 10;
        points.push_back(unit({std::cos(longitude), std::sin(longitude), north ? 0.5 : -0.5}));
        corners.push_back(north ? std::array{n, beyond, 10} : std::array{beyond, n, 11});
        corners.push_back(north ? std::array{n, next, beyond} : std::array{beyond, next, n});
    }
    points.push_back({0, 0, 1});
    points.push_back({0, 0, -1});
    return connect(points, std::move(corners));
}

/// Cuts every triangle into four.
triangulation bisected(triangulation const& coarse) {
    std::vector<point> points = coarse.points;
    for (auto const [from, to] : coarse.ends) points.push_back(unit(coarse.points[from] + coarse.points[to]));
    auto const middle = [&](int t, int side) { return static_cast<int>(coarse.points.size()) + coarse.sides[t][side]; };
    table<int, 3> corners;
    for (int t = 0; t < std::ssize(coarse.corners); ++t) {
        auto const [a, b, c] = coarse.corners[t];
        int const ab = middle(t, 0), bc = middle(t, 1), ca = middle(t, 2);
        corners.insert(corners.end(), {{a, ab, ca}, {bc, ca, ab}, {ab, b, bc}, {ca, bc, c}});
    }
    return connect(points, std::move(corners));
}

/// The centroid of each point's Voronoi cell, taken as a fan of flat triangles.
std::vector<point> centroids(triangulation const& mesh) {
    std::vector<point> centres, moments(mesh.points.size());
    centres.reserve(mesh.corners.size());
    for (auto const [a, b, c] : mesh.corners)
        centres.push_back(circumcentre(mesh.points[a], mesh.points[b], mesh.points[c]));
    for (int e = 0; e < std::ssize(mesh.ends); ++e) {
        point const right = centres[mesh.flanks[e][0]], left = centres[mesh.flanks[e][1]];
        // The edge of the cells is equally far from both points, so their two triangles have the same area.
        double const weight = norm(cross(left - right, mesh.points[mesh.ends[e][0]] - right));
        for (int const end : mesh.ends[e]) moments[end] = moments[end] + weight * (mesh.points[end] + right + left);
    }
    for (point& moment : moments) moment = unit(moment);
    return moments;
}

/// Lloyd's iteration, with Nesterov's momentum, which needs about 30 rounds. No point moves far enough to change its
/// neighbours.
void relax(triangulation& mesh) {
    double const spacing = norm(mesh.points[mesh.ends[0][0]] - mesh.points[mesh.ends[0][1]]);
    std::vector<point> before = mesh.points;
    for (int n = 0; n < 200; ++n) {
        std::vector<point> now = centroids(mesh);
        double furthest = 0;
        for (std::size_t p = 0; p < now.size(); ++p) {
            furthest = std::max(furthest, norm(now[p] - mesh.points[p]));
            mesh.points[p] = unit(now[p] + n / (n + 3.0) * (now[p] - before[p]));
        }
        before = std::move(now);
        if (furthest < 1e-5 * spacing) break;
    }
    mesh.points = std::move(before);
}

}  // namespace

triangulation centroidal_triangulation(int level) {
    triangulation mesh = icosahedron();
    for (int n = 0; n < level; ++n) {
        mesh = bisected(mesh);
        relax(mesh);
    }
    return mesh;
}

}  // namespace examples::mesh_shallow_water
