// The large-eddy tendencies at one point, for the plain versions and the CPU's twin. `q(f, o)` is the field `f` at the
// offset `o`: fields 0 to 2 are the velocities.
#pragma once

#include <cmath>

#include "dynamics/constants.hpp"
#include "dynamics/loops.hpp"

namespace perftests::dynamics::les {

inline constexpr int heat = 3, viscosity = 4;

struct offset {
    int x = 0, y = 0, z = 0;

    friend constexpr offset operator+(offset a, offset b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
};

constexpr offset along(int axis, int n = 1) { return {axis == 0 ? n : 0, axis == 1 ? n : 0, axis == 2 ? n : 0}; }

template <class Real, bool Weno>
struct points {
    static constexpr Real inverse_spacing(int axis) { return static_cast<Real>(axis == 0 ? rx : axis == 1 ? ry : rz); }

    PERFTESTS_POINT static Real viscosity_at(auto const& q, offset o) {
        Real const stretches = stretch2(q, 0, o) + stretch2(q, 1, o) + stretch2(q, 2, o);
        Real const shears = shears2(q, 0, 1, o) + shears2(q, 0, 2, o) + shears2(q, 1, 2, o);
        return static_cast<Real>(length2) * std::sqrt((2 * stretches) + (shears / 4));
    }

    /// The advective less the diffusive flux of the field `f` through the lower face along `d`.
    PERFTESTS_POINT static Real flux(auto const& q, int f, int d, offset o) {
        auto const at = [&](int n) { return q(f, o + along(d, n)); };
        auto const nu = [&](offset by) { return q(viscosity, o + by); };
        Real const m3 = at(-3), m2 = at(-2), m1 = at(-1), p0 = at(0), p1 = at(1), p2 = at(2);
        Real const wind = f == heat ? q(d, o) : (q(d, o + along(f, -1)) + q(d, o)) / 2;
        Real stress = 0;
        if (f == heat)
            stress = static_cast<Real>(0.5 / prandtl) * inverse_spacing(d) * (nu({}) + nu(along(d, -1))) * (p0 - m1);
        else if (f == d)
            stress = 2 * inverse_spacing(d) * nu(along(d, -1)) * (p0 - m1);
        else
            stress = (nu({}) + nu(along(f, -1)) + nu(along(d, -1)) + nu(along(f, -1) + along(d, -1))) / 4 *
                     shear(q, f, d, o);
        bool const up = wind > 0;
        return (wind * reconstruct(up ? m3 : p2, up ? m2 : p1, up ? m1 : p0, up ? p0 : m1, up ? p1 : m2)) - stress;
    }

    PERFTESTS_POINT static Real source(auto const& q, int f) {
        return f == 2 ? static_cast<Real>(0.5 * buoyancy) * (q(heat, {}) + q(heat, along(2, -1))) : 0;
    }

private:
    static constexpr Real square(Real x) { return x * x; }

    PERFTESTS_POINT static Real stretch2(auto const& q, int a, offset o) {
        return square(inverse_spacing(a) * (q(a, o + along(a)) - q(a, o)));
    }

    PERFTESTS_POINT static Real shear(auto const& q, int a, int b, offset o) {
        return (inverse_spacing(b) * (q(a, o) - q(a, o + along(b, -1)))) +
               (inverse_spacing(a) * (q(b, o) - q(b, o + along(a, -1))));
    }

    PERFTESTS_POINT static Real shears2(auto const& q, int a, int b, offset o) {
        return square(shear(q, a, b, o)) + square(shear(q, a, b, o + along(a))) + square(shear(q, a, b, o + along(b))) +
               square(shear(q, a, b, o + along(a) + along(b)));
    }

    PERFTESTS_POINT static Real reconstruct(Real a, Real b, Real c, Real d, Real e) {
        if constexpr (!Weno) return (2 * a - 13 * b + 47 * c + 27 * d - 3 * e) * static_cast<Real>(1. / 60);
        auto const weight = [](double ideal, Real curvature, Real slope) {
            return static_cast<Real>(ideal) /
                   square(static_cast<Real>(1e-6) + (static_cast<Real>(13. / 12) * square(curvature)) +
                          (square(slope) / 4));
        };
        Real const w0 = weight(0.1, a - (2 * b) + c, a - (4 * b) + (3 * c));
        Real const w1 = weight(0.6, b - (2 * c) + d, b - d);
        Real const w2 = weight(0.3, c - (2 * d) + e, (3 * c) - (4 * d) + e);
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
               (6 * (w0 + w1 + w2));
    }
};

}  // namespace perftests::dynamics::les
