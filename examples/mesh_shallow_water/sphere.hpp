// Vectors in space, and arcs and triangles on the unit sphere.
#pragma once

#include <cmath>

namespace examples::mesh_shallow_water {

struct point {
    double x = 0, y = 0, z = 0;
};

inline point operator+(point a, point b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline point operator-(point a, point b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline point operator*(double factor, point a) { return {factor * a.x, factor * a.y, factor * a.z}; }
inline double dot(point a, point b) { return (a.x * b.x) + (a.y * b.y) + (a.z * b.z); }
inline point cross(point a, point b) {
    return {(a.y * b.z) - (a.z * b.y), (a.z * b.x) - (a.x * b.z), (a.x * b.y) - (a.y * b.x)};
}
inline double norm(point a) { return std::sqrt(dot(a, a)); }
inline point unit(point a) { return (1 / norm(a)) * a; }

/// The length of the shorter arc between two points.
inline double arc(point a, point b) { return std::atan2(norm(cross(a, b - a)), dot(a, b)); }

/// The area of a triangle, which is negative if its corners go clockwise.
inline double area(point a, point b, point c) {
    return 2 * std::atan2(dot(a, cross(b - a, c - a)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
}

/// The point that is equally far from three corners, which go anticlockwise.
inline point circumcentre(point a, point b, point c) { return unit(cross(b - a, c - a)); }

}  // namespace examples::mesh_shallow_water
