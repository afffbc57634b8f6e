// Anelastic flow on cubic cells of a C-grid. Face n lies below cell n, and k counts downwards from the top.
#pragma once

#include <isotach/isotach.hpp>

#include <array>
#include <type_traits>

namespace examples::large_eddy {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

/// The density at the levels' centres and on their faces.
template <class T>
struct densities {
    T centre, face;
    ISOTACH_MEMBERS(centre, face);
};

using volume = decltype(iso::domain{i.range(0, 0), j.range(0, 0), k.range(0, 0)});

template <auto d>
inline constexpr int axis = volume::axis<std::remove_cvref_t<decltype(d)>>;

/// Twice the rate of strain, times the spacing: at a cell's centre if `a` is `b`, and else on its lower edge.
template <auto a, auto b>
constexpr auto strain(auto const& wind, auto... at) {
    auto const &u = wind[axis<a>], &v = wind[axis<b>];
    if constexpr (axis<a> == axis<b>)
        return 2 * (u(a + 1, at...) - u(at...));
    else
        return u(at...) - u(b - 1, at...) + v(at...) - v(a - 1, at...);
}

/// Of the momentum along `a` through `b`, at the same places. It keeps kinetic energy, but for the stress.
template <auto a, auto b>
inline constexpr iso::stencil momentum_flux = [](auto wind, auto viscosity, auto per_spacing) {
    auto const &u = wind[axis<a>], &v = wind[axis<b>];
    if constexpr (axis<a> == axis<b>)
        return 0.25 * (u() + u(a + 1)) * (u() + u(a + 1)) - viscosity() * per_spacing() * strain<a, a>(wind);
    else
        return 0.25 * ((u() + u(b - 1)) * (v() + v(a - 1)) -
                       (viscosity() + viscosity(a - 1) + viscosity(b - 1) + viscosity(a - 1, b - 1)) * per_spacing() *
                           strain<a, b>(wind));
};

/// `a` is horizontal, and `b` the other such.
template <auto a, auto b>
inline constexpr iso::stencil pushed_sideways = [](auto own, auto across, auto vertical, auto p, auto rho) {
    return own(a - 1) - own() + across() - across(b + 1) + p(a - 1) - p() +
           (rho.face() * vertical() - rho.face(k + 1) * vertical(k + 1)) * (1 / rho.centre());
};

inline constexpr iso::stencil pushed_down = [](auto along_i, auto along_j, auto own, auto p, auto rho, auto weight,
                                               auto spacing) {
    return along_i() - along_i(i + 1) + along_j() - along_j(j + 1) + p(k - 1) - p() +
           (rho.centre(k - 1) * own(k - 1) - rho.centre() * own()) * (1 / rho.face()) +
           0.5 * spacing() * (weight() + weight(k - 1));
};

/// The wind `dt` after `old`, with the tendencies of `wind` and the last pressure. `weight` is minus the buoyancy.
inline constexpr auto predict = [](auto old, auto wind, auto p, auto rho, auto viscosity, auto weight, auto dt,
                                   auto spacing) {
    auto const ij = momentum_flux<i, j>(wind, viscosity, 1 / spacing);
    auto const ik = momentum_flux<i, k>(wind, viscosity, 1 / spacing);
    auto const jk = momentum_flux<j, k>(wind, viscosity, 1 / spacing);
    return std::array{
        old[0] +
            dt / spacing * pushed_sideways<i, j>(momentum_flux<i, i>(wind, viscosity, 1 / spacing), ij, ik, p, rho),
        old[1] +
            dt / spacing * pushed_sideways<j, i>(momentum_flux<j, j>(wind, viscosity, 1 / spacing), ij, jk, p, rho),
        old[2] + dt / spacing *
                     pushed_down(ik, jk, momentum_flux<k, k>(wind, viscosity, 1 / spacing), p, rho, weight, spacing)};
};

/// The divergence of the flux of mass, times the spacing.
inline constexpr iso::stencil outflow = [](auto wind, auto rho) {
    auto const& [u, v, w] = wind;
    return rho.centre() * (u(i + 1) - u() + v(j + 1) - v()) + rho.face(k + 1) * w(k + 1) - rho.face() * w();
};

inline constexpr iso::stencil fastest = [](auto wind) {
    return iso::max(iso::max(iso::abs(wind[0]()), iso::abs(wind[1]())), iso::abs(wind[2]()));
};

inline constexpr auto outflow_and_speed = [](auto wind, auto rho, auto factor) {
    return iso::tuple(factor * outflow(wind, rho), fastest(wind));
};

inline constexpr iso::stencil size_over = [](auto top, auto bottom) { return iso::abs(top() / bottom()); };
inline constexpr auto divergence_and_speed = [](auto wind, auto rho) {
    return iso::tuple(size_over(outflow(wind, rho), rho.centre), fastest(wind));
};

/// The `outflow` of a gradient.
inline constexpr iso::stencil pressure_operator = [](auto p, auto rho) {
    return rho.centre() * (p(i - 1) + p(i + 1) + p(j - 1) + p(j + 1) - 4 * p()) + rho.face(k + 1) * (p(k + 1) - p()) -
           rho.face() * (p() - p(k - 1));
};

/// Gives the wind and the pressure, twice the kinetic energy, and the speed that limits the next step.
inline constexpr iso::stencil project = [](auto wind, auto p, auto change, auto factor) {
    auto const corrected = [&](auto d) { return wind[axis<decltype(d){}>]() - factor() * (change() - change(d - 1)); };
    auto const u = corrected(i), v = corrected(j), w = corrected(k);
    return iso::tuple(u, v, w, p() + change(), u * u + v * v + w * w, iso::abs(u) + iso::abs(v) + iso::abs(w));
};

/// Smagorinsky's.
inline constexpr iso::stencil eddy_viscosity = [](auto wind, auto spacing) {
    auto const squared = [](auto rate) { return rate * rate; };
    auto const sheared = [&]<class A, class B>(A a, B b) {
        auto const at = [&](auto... place) { return strain<A{}, B{}>(wind, place...); };
        return squared(0.25 * (at() + at(a + 1) + at(b + 1) + at(a + 1, b + 1)));
    };
    auto const stretched = squared(strain<i, i>(wind)) + squared(strain<j, j>(wind)) + squared(strain<k, k>(wind));
    return 0.2 * 0.2 * spacing() * iso::sqrt(0.5 * stretched + sheared(i, j) + sheared(i, k) + sheared(j, k));
};

/// Upwind and of third order, with Koren's limiter, so that it makes no new extremes.
template <auto d>
inline constexpr iso::stencil tracer_flux = [](auto q, auto speed) {
    auto const is_forward = speed() > 0;
    auto const upwind = iso::where(is_forward, q(d - 1), q());
    auto const behind = upwind - iso::where(is_forward, q(d - 2), q(d + 1));
    auto const ahead = iso::where(is_forward, q(), q(d - 1)) - upwind;
    auto const step = iso::min(iso::min(iso::abs(behind), iso::abs(ahead)), iso::abs(behind + 2 * ahead) * (1.0 / 6));
    return speed() * (upwind + iso::where(behind * ahead > 0, iso::where(ahead > 0, step, -step), 0));
};

inline constexpr auto carry = [](auto old, auto q, auto wind, auto rho, auto factor) {
    std::array const fluxes{tracer_flux<i>(q, wind[0]), tracer_flux<j>(q, wind[1]), tracer_flux<k>(q, wind[2])};
    return old - factor * outflow(fluxes, rho) / rho.centre;
};

}  // namespace examples::large_eddy
