// Three programs of ICON's dynamical core, written from their mathematics.
#pragma once

#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

#include "dynamics/constants.hpp"

namespace perftests::dynamics::icon {

namespace iso = isotach;
using iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::k, iso::dims::slot;

/// `a` on the levels from `lo` to before `hi`, and else `b`.
inline constexpr auto on_levels = iso::piecewise(
    iso::between(k, iso::input<0>, iso::input<1>), [](auto /*lo*/, auto /*hi*/, auto a, auto /*b*/) { return a(); },
    iso::elsewhere, [](auto /*lo*/, auto /*hi*/, auto /*a*/, auto b) { return b(); });
inline constexpr iso::stencil gather = [](auto table, auto weight, auto x) { return iso::sum_over(table, weight, x); };

/// The eddy viscosity, limited and not, and the Laplacian of `vn`, from the wind at the four vertices round an edge.
inline constexpr iso::stencil smagorinsky = [](auto e2c2v, auto factor, auto orientation, auto inverse_length,
                                               auto inverse_span, auto u, auto v, auto nx, auto ny, auto tx, auto ty,
                                               auto vn, auto limit, auto offset) {
    auto const n = [&](int s) { return u(e2c2v[s]) * nx(slot + s) + v(e2c2v[s]) * ny(slot + s); };
    auto const t = [&](int s) { return u(e2c2v[s]) * tx(slot + s) + v(e2c2v[s]) * ty(slot + s); };
    auto const n0 = n(0), n1 = n(1), n2 = n(2), n3 = n(3);
    auto const along = orientation() * inverse_length();
    auto const tension = (n3 - n2) * inverse_span() - (t(1) - t(0)) * along;
    auto const shear = (n1 - n0) * along + (t(3) - t(2)) * inverse_span();
    auto const viscosity = factor() * iso::sqrt(tension * tension + shear * shear);
    auto const laplacian = 4 * ((n0 + n1 - 2 * vn()) * (inverse_length() * inverse_length()) +
                                (n2 + n3 - 2 * vn()) * (inverse_span() * inverse_span()));
    return iso::tuple(iso::min(iso::max(0, viscosity - offset()), limit()), viscosity, laplacian);
};

inline constexpr iso::stencil vn_tendency = [](auto e2c, auto e2v, auto energy, auto cell_energy, auto gradient,
                                               auto vorticity, auto vt, auto coriolis, auto w, auto vn_half, auto dz) {
    auto const g0 = gradient(slot + 0), g1 = gradient(slot + 1);
    return -((g0 - g1) * energy() + (g1 * cell_energy(e2c[1]) - g0 * cell_energy(e2c[0])) +
             vt() * (coriolis() + 0.5 * iso::sum_over(e2v, vorticity)) + w() * (vn_half() - vn_half(k + 1)) / dz());
};
inline constexpr iso::stencil cfl_damping = [](auto e2e, auto e2v, auto tendency, auto w, auto dz, auto area,
                                               auto orientation, auto inverse_length, auto vorticity, auto grad_div,
                                               auto vn, auto cfl, auto scale, auto dt) {
    auto const strength = scale() * iso::min(0.85 - cfl() * dt(), iso::abs(w()) * dt() / dz() - cfl() * dt());
    auto const laplacian =
        iso::sum_over(e2e, grad_div, vn) + orientation() * inverse_length() * (vorticity(e2v[1]) - vorticity(e2v[0]));
    return iso::where(iso::abs(w()) > cfl() * dz(), tendency() + strength * area() * laplacian, tendency());
};
inline constexpr auto advect_vn = [](auto e2c, auto e2v, auto c2e, auto v2e, auto e2e, auto vn, auto energy, auto vt,
                                     auto coriolis, auto w_cell, auto vn_half, auto to_cell, auto curl, auto gradient,
                                     auto to_edge, auto dz, auto area, auto orientation, auto inverse_length,
                                     auto grad_div, auto cfl, auto scale, auto dt, auto lo, auto hi) {
    auto const vorticity = iso::stage("vorticity", gather(v2e, curl, vn));
    auto const cell_energy = iso::stage("energy", gather(c2e, to_cell, energy));
    auto const w = gather(e2c, to_edge, w_cell);
    auto const tendency = vn_tendency(e2c, e2v, energy, cell_energy, gradient, vorticity, vt, coriolis, w, vn_half, dz);
    return on_levels(lo, hi,
                     cfl_damping(e2e, e2v, tendency, w, dz, area, orientation, inverse_length, vorticity, grad_div, vn,
                                 cfl, scale, dt),
                     tendency);
};

inline constexpr auto zero = [](auto /*x*/) { return 0.0; };
inline constexpr iso::stencil same = [](auto x) { return x(); };
inline constexpr auto rigid = iso::piecewise(iso::first(k), zero, iso::last(k), zero, iso::elsewhere, same);
inline constexpr auto lidless = iso::piecewise(iso::last(k), zero, iso::elsewhere, same);
inline constexpr auto at_surface = iso::piecewise(
    iso::last(k), [](auto /*x*/, auto s) { return s(); }, iso::elsewhere, [](auto x, auto /*s*/) { return x(); });

inline constexpr iso::stencil explicit_parts = [](auto rho, auto inverse_dz, auto mass_divergence, auto flux,
                                                  auto exner, auto beta, auto heat_divergence, auto theta, auto heating,
                                                  auto dt) {
    return iso::tuple(
        rho() - dt() * inverse_dz() * (mass_divergence() + flux() - flux(k + 1)),
        exner() - beta() * (heat_divergence() + theta() * flux() - theta(k + 1) * flux(k + 1)) + dt() * heating());
};
inline constexpr iso::stencil matrix_row = [](auto weight, auto theta, auto dz, auto alpha, auto beta, auto w,
                                              auto exner, auto dt) {
    auto const g = dt() * cpd * weight() * theta() / dz();
    return iso::tuple(-g * beta(k - 1) * alpha(k - 1), 1 + g * alpha() * (beta(k - 1) + beta()),
                      -g * beta() * alpha(k + 1), w() - g * (exner(k - 1) - exner()));
};
inline constexpr auto eliminate = iso::scan(
    iso::forward(k), [](auto... /*row*/) { return iso::tuple(0.0, 0.0); },
    [](auto above, auto a, auto b, auto c, auto d) {
        auto const [q, w] = above;
        auto const g = 1 / (b() + a() * q);
        return iso::tuple(-c() * g, (d() - a() * w) * g);
    });
inline constexpr auto substitute = iso::scan(
    iso::backward(k), [](auto /*q*/, auto w) { return w(); },
    [](auto below, auto q, auto w) { return w() + below * q(); });
inline constexpr iso::stencil thermodynamics = [](auto rho_explicit, auto weight, auto inverse_dz, auto rho_half,
                                                  auto w, auto exner_explicit, auto reference, auto alpha, auto beta,
                                                  auto rho, auto theta, auto exner, auto w_surface, auto dt) {
    auto const new_rho =
        rho_explicit() - weight() * dt() * inverse_dz() * (rho_half() * w() - rho_half(k + 1) * w(k + 1));
    auto const new_exner = exner_explicit() + reference() - beta() * (alpha() * w() - alpha(k + 1) * w(k + 1));
    return iso::tuple(new_rho, new_exner, rho() * theta() * ((new_exner / exner() - 1) * (cvd / rd) + 1) / new_rho,
                      inverse_dz() * (w() - w(k + 1) - (w_surface() - w_surface(k + 1))));
};

/// It runs on the half levels. A row of the identity stands for the surface.
inline constexpr auto solver = [](auto c2e, auto w_surface, auto divergence, auto mass_flux, auto heat_flux,
                                  auto advection, auto buoyancy, auto rho_half, auto explicit_weight, auto exner,
                                  auto rho, auto theta, auto w, auto inverse_dz, auto weight, auto theta_half,
                                  auto exner_old, auto heating, auto rho_increment, auto exner_increment, auto dz_half,
                                  auto rayleigh, auto reference, auto increments, auto dt, auto sponge) {
    auto const beta = dt * rd * exner / (cvd * rho * theta) * inverse_dz;
    auto const alpha = lidless(weight * theta_half * rho_half);
    auto const flux = rigid(rho_half * (explicit_weight * w - w_surface));
    auto const [rho_alone, exner_alone] =
        explicit_parts(rho, inverse_dz, gather(c2e, divergence, mass_flux), flux, exner_old, beta,
                       gather(c2e, divergence, heat_flux), theta_half, heating, dt);
    auto const rho_explicit = rho_alone + increments * rho_increment;
    auto const exner_explicit = exner_alone + increments * exner_increment;
    auto const [a, b, c, d] =
        matrix_row(weight, theta_half, dz_half, alpha, beta, w + dt * (advection - cpd * buoyancy), exner_explicit, dt);
    auto const [q, partial] =
        eliminate(at_surface(a, 0.0), at_surface(b, 1.0), at_surface(c, 0.0), at_surface(d, w_surface));
    auto const undamped = substitute(q, partial);
    auto const new_w = on_levels(1, sponge, rayleigh * undamped, undamped);
    auto const [new_rho, new_exner, new_theta, dw_dz] =
        thermodynamics(rho_explicit, weight, inverse_dz, rho_half, new_w, exner_explicit, reference, alpha, beta, rho,
                       theta, exner, w_surface, dt);
    return iso::tuple(new_w, new_rho, new_exner, new_theta, dw_dz, same(exner));
};

}  // namespace perftests::dynamics::icon
