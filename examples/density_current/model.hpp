// The density current of Straka et al. (1993): dry compressible flow between rigid, free-slip, insulating walls.
// i points away from the mirror plane and j up. On the C-grid, u(i, j) lies half a cell before theta(i, j) in i, and
// w(i, j) half a cell below it. theta and p are the departures of the potential temperature and the Exner pressure.
#pragma once

#include "common/part.hpp"
#include "common/plane.hpp"

#include <isotach/isotach.hpp>

#include <numbers>

namespace examples::density_current {

inline constexpr double gravity = 9.81;                   // m/s^2
inline constexpr double cp = 1004, cv = 717;              // J/(kg K)
inline constexpr double viscosity = 75;                   // m^2/s
inline constexpr double theta0 = 300;                     // K
inline constexpr double lapse = gravity / (cp * theta0);  // The Exner pressure at rest is 1 - lapse z.

ISOTACH_BUNDLE(state, u, w, theta, p);

/// The bubble is up to 15 K colder in temperature, and so more in potential temperature.
inline constexpr auto cold_bubble = [](auto dx) {
    auto x = (iso::position(i) + 0.5) * dx;
    auto z = (iso::position(j) + 0.5) * dx;
    auto radius = iso::hypot(x / 4000, (z - 3000) / 2000);
    return iso::where(radius < 1, -7.5 * (1 + iso::cos(std::numbers::pi * radius)), 0) / (1 - lapse * z);
};

/// wind dq/dx along `d`, times dx, to fifth order: a centred difference and the damping that makes it upwind.
constexpr auto upwind(auto q, auto wind, auto d) {
    auto centred = 45 * (q(d + 1) - q(d - 1)) - 9 * (q(d + 2) - q(d - 2)) + (q(d + 3) - q(d - 3));
    auto damping = 20 * q() - 15 * (q(d + 1) + q(d - 1)) + 6 * (q(d + 2) + q(d - 2)) - (q(d + 3) + q(d - 3));
    return (wind * centred + iso::abs(wind) * damping) * (1.0 / 60);
}

/// u dq/dx + w dq/dz, times dx.
constexpr auto advection(auto q, auto u, auto w) { return upwind(q, u, i) + upwind(q, w, j); }

/// K lap(q), times dx.
constexpr auto diffusion(auto q, auto per_dx) {
    return viscosity * per_dx * (q(i + 1) + q(i - 1) + q(j + 1) + q(j - 1) - 4 * q());
}

/// Du/Dt = -cp (theta0 + theta) dp/dx + K lap(u) along `d`. `v` is the other wind, along `e`.
constexpr auto acceleration(auto u, auto v, auto theta, auto p, auto per_dx, auto d, auto e) {
    auto v_here = (v() + v(d - 1) + v(e + 1) + v(d - 1, e + 1)) / 4;
    auto push = -cp * (theta0 + (theta() + theta(d - 1)) / 2) * (p() - p(d - 1));
    return per_dx * (push + diffusion(u, per_dx) - upwind(u, u(), d) - upwind(u, v_here, e));
}

/// Dw/Dt also has the buoyancy g theta / theta0. Dtheta/Dt = K lap(theta), and with the full pressure P,
/// Dp/Dt = lapse w - (cp - cv) / cv P (du/dx + dw/dz - K lap(theta) / (theta0 + theta)).
inline constexpr iso::stencil tendencies = [](auto air, auto row, auto dx) {
    auto [u, w, theta, p] = air;
    auto per_dx = 1 / dx();
    auto u_centre = (u() + u(i + 1)) / 2;
    auto w_centre = (w() + w(j + 1)) / 2;
    auto buoyancy = gravity / theta0 * (theta() + theta(j - 1)) / 2;
    auto heating = diffusion(theta, per_dx);
    auto pressure = 1 - lapse * (row() + 0.5) * dx() + p();
    auto compression = (cp - cv) / cv * pressure * (u(i + 1) - u() + w(j + 1) - w() - heating / (theta0 + theta()));
    return state{.u = acceleration(u, w, theta, p, per_dx, i, j),
                 .w = acceleration(w, u, theta, p, per_dx, j, i) + buoyancy,
                 .theta = per_dx * (heating - advection(theta, u_centre, w_centre)),
                 .p = lapse * w_centre - per_dx * (compression + advection(p, u_centre, w_centre))};
};

/// The state at the start of the step, moved on by the tendencies of a later guess.
inline constexpr auto advance = [](auto start, auto guess, auto dx, auto span) {
    return start + span * tendencies(guess, iso::position(j), dx);
};

/// `Cells` is a plain domain, or a decomposition of one.
template <class Backend, class Cells = rectangle_type>
class model {
public:
    using field = iso::field<double, typename Backend::memory_space, rectangle_type>;

    /// Cell (0, 0) is on the ground at the mirror plane.
    model(Backend backend, Cells const& cells, double dx) : backend_(backend), cells_(cells), dx_(dx) {
        iso::run<cold_bubble>(backend_, cells_, iso::into(now_.theta), dx_);
        fill_walls(now_);
    }

    /// The three Runge-Kutta stages of Wicker and Skamarock.
    void step(double dt) {
        stage(first_, now_, dt / 3);
        stage(second_, first_, dt / 2);
        stage(now_, second_, dt);
    }

    [[nodiscard]] state<field> const& now() const { return now_; }

private:
    /// A cell computes the faces before and below it. The faces on the walls are the mirrors' to set.
    void stage(state<field>& next, state<field>& guess, double span) {
        iso::run<advance>(backend_, cells_, iso::into(next), now_, guess, dx_, span);
        fill_walls(next);
    }

    void fill_walls(state<field>& air) const {
        iso::fill_halo(backend_, cells_,
                       iso::halo(iso::into(air.u), iso::staggered(i), iso::odd_mirror(i), iso::even_mirror(j)),
                       iso::halo(iso::into(air.w), iso::staggered(j), iso::even_mirror(i), iso::odd_mirror(j)),
                       iso::halo(iso::into(air.theta, air.p), iso::even_mirror(i), iso::even_mirror(j)));
    }

    [[nodiscard]] field zeros(char const* name) const {
        return field_of(backend_, cells_, 3, name, [](auto, auto) { return 0.0; });
    }

    [[nodiscard]] state<field> at_rest() const { return {zeros("u"), zeros("w"), zeros("theta"), zeros("p")}; }

    Backend backend_;
    Cells cells_;
    double dx_;
    state<field> now_ = at_rest(), first_ = at_rest(), second_ = at_rest();
};

}  // namespace examples::density_current
