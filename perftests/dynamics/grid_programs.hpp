// The dynamics problems on a grid, as a scientist would write them.
#pragma once

#include <isotach/isotach.hpp>

#include "dynamics/constants.hpp"

namespace perftests::dynamics {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

inline constexpr iso::stencil seven_point = [](auto u) {
    return 0.4 * u() + 0.1 * (u(i - 1) + u(i + 1) + u(j - 1) + u(j + 1) + u(k - 1) + u(k + 1));
};
inline constexpr auto two_steps = [](auto u) { return seven_point(seven_point(u)); };

inline constexpr iso::stencil star = [](auto u) {
    auto sum = star_weight(0) * u();
    for (int n = 1; n <= 4; ++n)
        sum += star_weight(n) * (u(i - n) + u(i + n) + u(j - n) + u(j + n) + u(k - n) + u(k + n));
    return sum;
};

/// The tendencies of a Boussinesq large-eddy simulation on a C-grid. Face n is below cell n.
namespace les {

constexpr auto square(auto x) { return x * x; }

/// The value between `c` and `d`, for a wind that blows from `a` to `e`.
template <bool Weno>
constexpr auto reconstruct(auto a, auto b, auto c, auto d, auto e) {
    if constexpr (Weno) {
        auto const w0 = 0.1 / square(1e-6 + 13. / 12 * square(a - 2 * b + c) + 0.25 * square(a - 4 * b + 3 * c));
        auto const w1 = 0.6 / square(1e-6 + 13. / 12 * square(b - 2 * c + d) + 0.25 * square(b - d));
        auto const w2 = 0.3 / square(1e-6 + 13. / 12 * square(c - 2 * d + e) + 0.25 * square(3 * c - 4 * d + e));
        return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c - b + 2 * d) + w2 * (2 * c + 5 * d - e)) /
               (6 * (w0 + w1 + w2));
    } else {
        return (2 * a - 13 * b + 47 * c + 27 * d - 3 * e) * (1. / 60);
    }
}

template <bool Weno>
constexpr auto carried(auto wind, auto q, auto d) {
    auto const upwind = [&](int n) { return iso::where(wind > 0, q(d + (n - 1)), q(d - n)); };
    return wind * reconstruct<Weno>(upwind(-2), upwind(-1), upwind(0), upwind(1), upwind(2));
}

// Fluxes along d: of a scalar, and of the velocity that lies on the faces along s.
template <bool Weno, auto d>
inline constexpr iso::stencil scalar_flux = [](auto wind, auto q) { return carried<Weno>(wind(), q, d); };
template <bool Weno, auto d, auto s>
inline constexpr iso::stencil momentum_flux =
    [](auto wind, auto q) { return carried<Weno>(0.5 * (wind(s - 1) + wind()), q, d); };

// Twice the strain: at centres, and on the edges between the faces along a and b.
template <auto d>
inline constexpr iso::stencil stretch = [](auto u, auto rd) { return 2 * rd() * (u(d + 1) - u()); };
template <auto a, auto b>
inline constexpr iso::stencil shear =
    [](auto ua, auto ub, auto ra, auto rb) { return rb() * (ua() - ua(b - 1)) + ra() * (ub() - ub(a - 1)); };

constexpr auto mean_square(auto s, auto a, auto b) {
    return 0.25 * (square(s()) + square(s(a + 1)) + square(s(b + 1)) + square(s(a + 1, b + 1)));
}
inline constexpr iso::stencil smagorinsky = [](auto xx, auto yy, auto zz, auto xy, auto xz, auto yz, auto l2) {
    return l2() * iso::sqrt(0.5 * (square(xx()) + square(yy()) + square(zz())) + mean_square(xy, i, j) +
                            mean_square(xz, i, k) + mean_square(yz, j, k));
};

// Diffusive fluxes, at the same places and indices as the advective ones.
template <auto d>
inline constexpr iso::stencil normal_stress = [](auto nu, auto s) { return nu(d - 1) * s(d - 1); };
template <auto a, auto b>
inline constexpr iso::stencil shear_stress =
    [](auto nu, auto s) { return 0.25 * (nu() + nu(a - 1) + nu(b - 1) + nu(a - 1, b - 1)) * s(); };
template <auto d>
inline constexpr iso::stencil conduction =
    [](auto nu, auto q, auto rd) { return 0.5 / prandtl * (nu() + nu(d - 1)) * rd() * (q() - q(d - 1)); };

inline constexpr iso::stencil divergence = [](auto x, auto y, auto z, auto ri, auto rj, auto rk) {
    return ri() * (x(i + 1) - x()) + rj() * (y(j + 1) - y()) + rk() * (z(k + 1) - z());
};
inline constexpr iso::stencil lift = [](auto t) { return 0.5 * buoyancy * (t() + t(k - 1)); };

template <bool Weno>
inline constexpr auto tendencies = [](auto u, auto v, auto w, auto t, auto ri, auto rj, auto rk, auto l2) {
    auto const div = [=](auto x, auto y, auto z) { return divergence(x, y, z, ri, rj, rk); };
    auto const xx = stretch<i>(u, ri), yy = stretch<j>(v, rj), zz = stretch<k>(w, rk);
    auto const xy = shear<i, j>(u, v, ri, rj), xz = shear<i, k>(u, w, ri, rk), yz = shear<j, k>(v, w, rj, rk);
    auto const nu = iso::stage("nu", smagorinsky(xx, yy, zz, xy, xz, yz, l2));
    auto const txy = shear_stress<i, j>(nu, xy), txz = shear_stress<i, k>(nu, xz), tyz = shear_stress<j, k>(nu, yz);
    auto const au =
        div(momentum_flux<Weno, i, i>(u, u), momentum_flux<Weno, j, i>(v, u), momentum_flux<Weno, k, i>(w, u));
    auto const av =
        div(momentum_flux<Weno, i, j>(u, v), momentum_flux<Weno, j, j>(v, v), momentum_flux<Weno, k, j>(w, v));
    auto const aw =
        div(momentum_flux<Weno, i, k>(u, w), momentum_flux<Weno, j, k>(v, w), momentum_flux<Weno, k, k>(w, w));
    auto const at = div(scalar_flux<Weno, i>(u, t), scalar_flux<Weno, j>(v, t), scalar_flux<Weno, k>(w, t));
    return iso::tuple(div(normal_stress<i>(nu, xx), txy, txz) - au, div(txy, normal_stress<j>(nu, yy), tyz) - av,
                      div(txz, tyz, normal_stress<k>(nu, zz)) - aw + lift(t),
                      div(conduction<i>(nu, t, ri), conduction<j>(nu, t, rj), conduction<k>(nu, t, rk)) - at);
};

}  // namespace les
}  // namespace perftests::dynamics
