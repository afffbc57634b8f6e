// NCAR's shallow-water benchmark: Sadourny's scheme on a doubly periodic C-grid, with filtered leapfrog steps.
// u(i, j) lies half a cell below p(i, j) in i, v(i, j) half a cell below in j, and the vorticity below in both.
#pragma once

#include "common/part.hpp"
#include "common/plane.hpp"

#include <isotach/isotach.hpp>

#include <cmath>
#include <numbers>
#include <utility>

namespace examples::shallow_water {

inline constexpr double spacing = 1e5;   // m
inline constexpr double time_step = 90;  // s
inline constexpr double filter_strength = 0.001;

ISOTACH_BUNDLE(state, u, v, p);

/// U = u (p + p(i-1)) / 2 along i, and V likewise along j.
template <auto d>
inline constexpr iso::stencil mass_flux = [](auto wind, auto p) { return wind() * (p() + p(d - 1)) / 2; };

/// Z = (dv/dx - du/dy) / p, with p averaged over the four cells round a corner.
inline constexpr iso::stencil potential_vorticity = [](auto u, auto v, auto p) {
    return (4 / spacing) * (v() - v(i - 1) - u() + u(j - 1)) / (p() + p(i - 1) + p(j - 1) + p(i - 1, j - 1));
};

/// H = p + (u^2 + v^2) / 2, with the squares averaged over a cell's faces.
inline constexpr iso::stencil bernoulli = [](auto u, auto v, auto p) {
    return p() + (u() * u() + u(i + 1) * u(i + 1) + v() * v() + v(j + 1) * v(j + 1)) / 4;
};

/// du/dt = Z V - dH/dx,  dv/dt = -Z U - dH/dy,  dp/dt = -(dU/dx + dV/dy).
inline constexpr iso::stencil tendencies = [](auto fu, auto fv, auto z, auto h) {
    auto zv = (z() + z(j + 1)) * (fv() + fv(i - 1) + fv(j + 1) + fv(i - 1, j + 1)) / 8;
    auto zu = (z() + z(i + 1)) * (fu() + fu(i + 1) + fu(j - 1) + fu(i + 1, j - 1)) / 8;
    constexpr double per_metre = 1 / spacing;
    return state{.u = zv - per_metre * (h() - h(i - 1)),
                 .v = -zu - per_metre * (h() - h(j - 1)),
                 .p = -per_metre * (fu(i + 1) - fu() + fv(j + 1) - fv())};
};

/// A leapfrog step gives the next state, and the present one smoothed in time: it is the next step's `old`.
inline constexpr auto advance = [](auto now, auto old, auto span, auto filter) {
    auto [u, v, p] = now;
    auto rate = tendencies(mass_flux<i>(u, p), mass_flux<j>(v, p), potential_vorticity(u, v, p), bernoulli(u, v, p));
    auto next = old + span * rate;
    return iso::tuple(next, now + filter * (next - 2 * now + old));
};

/// Four vortices, from the stream function A sin(x) sin(y), on a square of `cells`, with a halo of one.
auto initial_state(auto const& backend, auto const& cells) {
    iso::index const size = cells.whole().size(i);
    constexpr double amplitude = 1e6;
    double const k = 2 * std::numbers::pi / static_cast<double>(size);
    double const speed = amplitude * k / (2 * spacing);
    auto const angle = [=](iso::index n) { return k * static_cast<double>(n); };
    auto const psi = [=](auto x, auto y) {
        return amplitude * std::sin(angle(x) + (k / 2)) * std::sin(angle(y) + (k / 2));
    };
    auto const u = [=](auto x, auto y) { return -(psi(x, y + 1) - psi(x, y)) / spacing; };
    auto const v = [=](auto x, auto y) { return (psi(x + 1, y) - psi(x, y)) / spacing; };
    auto const p = [=](auto x, auto y) {
        return 50000 + (speed * speed * (std::cos(2 * angle(x)) + std::cos(2 * angle(y))));
    };
    return state{field_of(backend, cells, 1, "u", u), field_of(backend, cells, 1, "v", v),
                 field_of(backend, cells, 1, "p", p)};
}

/// `Cells` is a plain domain, or a decomposition of one.
template <class Backend, class Cells = rectangle_type>
class model {
public:
    using field = iso::field<double, typename Backend::memory_space, rectangle_type>;

    model(Backend backend, Cells const& cells) : backend_(backend), cells_(cells) { wrap(); }

    /// The first step is forward Euler, which is a leapfrog of half the span from `old` = `now`, unfiltered.
    void step() {
        iso::run<advance>(backend_, cells_, iso::into(next_, old_), now_, old_, started_ ? 2 * time_step : time_step,
                          started_ ? filter_strength : 0.0);
        std::swap(now_, next_);
        wrap();
        started_ = true;
    }

    [[nodiscard]] state<field> const& now() const { return now_; }

private:
    void wrap() { iso::fill_halo(backend_, cells_, iso::into(now_), iso::periodic(i), iso::periodic(j)); }

    Backend backend_;
    Cells cells_;
    state<field> old_ = initial_state(backend_, cells_);
    state<field> now_ = initial_state(backend_, cells_);
    state<field> next_ = initial_state(backend_, cells_);
    bool started_ = false;
};

}  // namespace examples::shallow_water
