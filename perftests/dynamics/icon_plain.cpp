// ICON's three programs in the model's own manner, without tuning.
#include <algorithm>
#include <cmath>
#include <functional>
#include <stdexcept>

#include "dynamics/constants.hpp"
#include "dynamics/loops.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics::icon {
namespace {

template <class Real>
constexpr Real least(Real a, Real b) {
    return a < b ? a : b;
}

template <layout Layout, class Real>
struct smagorinsky_point : icon_arrays<Layout, Real> {
    PERFTESTS_POINT void operator()(auto e, int z) const {
        auto const& a = *this;
        auto const wind = [&](auto const& x, auto const& y, int s) {
            return (a.u(a.e2c2v(e, s), z) * x(e, s)) + (a.v(a.e2c2v(e, s), z) * y(e, s));
        };
        auto const n = [&](int s) { return wind(a.normal_x, a.normal_y, s); };
        auto const t = [&](int s) { return wind(a.tangent_x, a.tangent_y, s); };
        Real const n0 = n(0), n1 = n(1), n2 = n(2), n3 = n(3), length = a.inverse_length[e], span = a.inverse_span[e];
        Real const along = a.orientation[e] * length, here = a.vn(e, z), limit = a.limit[z];
        Real const tension = ((n3 - n2) * span) - ((t(1) - t(0)) * along);
        Real const shear = ((n1 - n0) * along) + ((t(3) - t(2)) * span);
        Real const viscosity = a.factor[z] * std::sqrt((tension * tension) + (shear * shear));
        Real const excess = viscosity - static_cast<Real>(viscosity_offset);
        a.out[0](e, z) = least<Real>(excess > 0 ? excess : 0, limit);
        a.out[1](e, z) = viscosity;
        a.out[2](e, z) = 4 * ((n0 + n1 - 2 * here) * (length * length) + (n2 + n3 - 2 * here) * (span * span));
    }
};

template <int Slots>
PERFTESTS_POINT auto weighted_sum(auto const& table, auto const& weights, auto const& x, auto n, int z) {
    if constexpr (Slots == 1)
        return weights(n, 0) * x(table(n, 0), z);
    else
        return weighted_sum<Slots - 1>(table, weights, x, n, z) + (weights(n, Slots - 1) * x(table(n, Slots - 1), z));
}

template <layout Layout, class Real, int Slots>
struct gather_point {
    mesh_table<Layout> table;
    mesh_array<Layout, Real> out, weights, x;

    PERFTESTS_POINT void operator()(auto n, int z) const { out(n, z) = weighted_sum<Slots>(table, weights, x, n, z); }
};

template <layout Layout, class Real>
struct advection_point : icon_arrays<Layout, Real> {
    PERFTESTS_POINT void operator()(auto e, int z) const {
        constexpr auto dt = static_cast<Real>(advection_dt), cfl = static_cast<Real>(cfl_limit);
        auto const& a = *this;
        Real const from = a.vorticity(a.e2v(e, 0), z), to = a.vorticity(a.e2v(e, 1), z), depth = a.dz(e, z);
        Real const lift = weighted_sum<2>(a.e2c, a.to_edge, a.w_cell, e, z);
        Real const g0 = a.gradient(e, 0), g1 = a.gradient(e, 1);
        Real const tendency =
            -(((g0 - g1) * a.energy(e, z)) + (g1 * a.cell_energy(a.e2c(e, 1), z) - g0 * a.cell_energy(a.e2c(e, 0), z)) +
              (a.vt(e, z) * (a.coriolis[e] + (from + to) / 2)) +
              (lift * (a.vn_half(e, z) - a.vn_half(e, z + 1)) / depth));
        Real const laplacian =
            weighted_sum<5>(a.e2e, a.grad_div, a.vn, e, z) + (a.orientation[e] * a.inverse_length[e] * (to - from));
        Real const excess = least((std::abs(lift) * dt / depth) - (cfl * dt), static_cast<Real>(0.85) - (cfl * dt));
        Real const damped = tendency + (static_cast<Real>(damping) * excess * a.area[e] * laplacian);
        int const tests =
            int{z >= first_damped} + int{z < a.levels - undamped_below} + int{std::abs(lift) > cfl * depth};
        a.out[0](e, z) = tests == 3 ? damped : tendency;
    }
};

/// `Width` columns at a time, with work arrays of their own.
template <layout Layout, class Real, int Width>
struct solver_columns : icon_arrays<Layout, Real> {
    static constexpr int max_levels = 96;

    PERFTESTS_POINT void operator()(int batch, int /*level*/) const {
        constexpr auto dt = static_cast<Real>(solver_dt), increments = static_cast<Real>(increment_weight);
        constexpr auto cp = static_cast<Real>(cpd), cv = static_cast<Real>(cvd), gas = static_cast<Real>(rd);
        auto const& a = *this;
        int const last = a.levels;
        using work = Real[max_levels + 1][Width];
        work alpha, flux, beta, rho_explicit, exner_explicit, q, x;
        auto const each = [batch](int first, int end, int step, auto const& visit) {
            for (int z = first; z != end; z += step) {
                PERFTESTS_INDEPENDENT
                for (int n = 0; n < Width; ++n) {
                    if constexpr (Layout == layout::blocked)
                        visit(place{n, batch}, z, n);
                    else
                        visit((batch * Width) + n, z, n);
                }
            }
        };
        each(0, last, 1, [&](auto c, int z, int n) {
            alpha[z][n] = a.implicit_weight[c] * a.theta_half(c, z) * a.rho_half(c, z);
            flux[z][n] = a.rho_half(c, z) * (a.explicit_weight[c] * a.w(c, z) - a.w_surface(c, z));
        });
        each(0, 1, 1, [&](auto c, int /*z*/, int n) {
            alpha[last][n] = flux[last][n] = flux[0][n] = q[0][n] = x[0][n] = 0;
            x[last][n] = a.w_surface(c, last);
        });
        each(0, last, 1, [&](auto c, int z, int n) {
            Real const mass = weighted_sum<3>(a.c2e, a.divergence, a.mass_flux, c, z) + flux[z][n] - flux[z + 1][n];
            Real const heat = weighted_sum<3>(a.c2e, a.divergence, a.heat_flux, c, z) +
                              (a.theta_half(c, z) * flux[z][n]) - (a.theta_half(c, z + 1) * flux[z + 1][n]);
            beta[z][n] = dt * gas * a.exner(c, z) / (cv * a.rho(c, z) * a.theta(c, z)) * a.inverse_dz(c, z);
            rho_explicit[z][n] = a.rho(c, z) - (dt * a.inverse_dz(c, z) * mass) + (increments * a.rho_increment(c, z));
            exner_explicit[z][n] = a.exner_old(c, z) - (beta[z][n] * heat) + (dt * a.heating(c, z)) +
                                   (increments * a.exner_increment(c, z));
        });
        each(1, last, 1, [&](auto c, int z, int n) {
            Real const g = dt * cp * a.implicit_weight[c] * a.theta_half(c, z) / a.dz_half(c, z);
            Real const lower = -g * beta[z - 1][n] * alpha[z - 1][n];
            Real const pivot = 1 / (1 + g * alpha[z][n] * (beta[z - 1][n] + beta[z][n]) + lower * q[z - 1][n]);
            Real const right = a.w(c, z) + (dt * (a.advection(c, z) - cp * a.buoyancy(c, z))) -
                               (g * (exner_explicit[z - 1][n] - exner_explicit[z][n]));
            q[z][n] = g * beta[z][n] * alpha[z + 1][n] * pivot;
            x[z][n] = (right - lower * x[z - 1][n]) * pivot;
        });
        each(last - 2, 0, -1, [&](auto /*c*/, int z, int n) { x[z][n] += x[z + 1][n] * q[z][n]; });
        each(1, sponge_end, 1, [&](auto /*c*/, int z, int n) { x[z][n] *= a.rayleigh[z]; });
        each(0, last + 1, 1, [&](auto c, int z, int n) { a.out[0](c, z) = x[z][n]; });
        each(0, last, 1, [&](auto c, int z, int n) {
            Real const here = x[z][n], next = x[z + 1][n], old = a.exner(c, z);
            Real const new_rho = rho_explicit[z][n] - (a.implicit_weight[c] * dt * a.inverse_dz(c, z) *
                                                       (a.rho_half(c, z) * here - a.rho_half(c, z + 1) * next));
            Real const new_exner = exner_explicit[z][n] + a.exner_reference(c, z) -
                                   (beta[z][n] * (alpha[z][n] * here - alpha[z + 1][n] * next));
            a.out[1](c, z) = new_rho;
            a.out[2](c, z) = new_exner;
            a.out[3](c, z) = a.rho(c, z) * a.theta(c, z) * ((new_exner / old - 1) * (cv / gas) + 1) / new_rho;
            a.out[4](c, z) = a.inverse_dz(c, z) * (here - next - (a.w_surface(c, z) - a.w_surface(c, z + 1)));
            a.out[5](c, z) = old;
        });
    }
};

template <layout Layout, class Real>
std::function<void()> prepare_solver(icon_arrays<Layout, Real> const& a) {
#ifdef __CUDACC__
    constexpr int width = 1;
#else
    constexpr int width = Layout == layout::levels_first ? 8 : Layout == layout::blocked ? nproma : 64;
#endif
    solver_columns<Layout, Real, width> const columns{a};
    if (a.levels > columns.max_levels || a.cells % width != 0)
        throw std::runtime_error("the plain solver takes up to 96 levels, and a multiple of 64 cells");
    return [columns] {
#ifdef __CUDACC__
        over_mesh<layout::mesh_first>(columns.cells, 1, columns);
#else
#pragma omp parallel for schedule(static)
        for (int batch = 0; batch < columns.cells / width; ++batch) over_batch<true>(batch, batch + 1, 1, columns);
#endif
    };
}

template <layout Layout, class Real, bool LevelsInside>
void enrol_horizontal(char const* name) noexcept {
    using arrays = icon_arrays<Layout, Real>;
    enrol<arrays>("smagorinsky", name, [](arrays const& a) {
        over_mesh<Layout, LevelsInside>(a.edges, a.levels, smagorinsky_point<Layout, Real>{a});
    });
    enrol<arrays>("vn_advection", name, [](arrays const& a) {
        over_mesh<Layout, LevelsInside>(a.vertices, a.levels,
                                        gather_point<Layout, Real, 6>{a.v2e, a.vorticity, a.curl, a.vn});
        over_mesh<Layout, LevelsInside>(a.cells, a.levels,
                                        gather_point<Layout, Real, 3>{a.c2e, a.cell_energy, a.to_cell, a.energy});
        over_mesh<Layout, LevelsInside>(a.edges, a.levels, advection_point<Layout, Real>{a});
    });
}

template <layout Layout, class Real>
bool enrol_all() noexcept {
    enrol_horizontal<Layout, Real, false>("plain/loops");
#ifndef __CUDACC__
    if constexpr (Layout != layout::levels_first) enrol_horizontal<Layout, Real, true>("plain/levels_inside");
#endif
    return enrol_prepared<icon_arrays<Layout, Real>>("solver", "plain/loops", prepare_solver<Layout, Real>);
}

bool const is_enrolled = enrol_all<layout::mesh_first, double>() && enrol_all<layout::levels_first, double>() &&
                         enrol_all<layout::mesh_first, float>() && enrol_all<layout::levels_first, float>();
#ifndef __CUDACC__
bool const has_blocks = enrol_all<layout::blocked, double>() && enrol_all<layout::blocked, float>();
#endif

}  // namespace
}  // namespace perftests::dynamics::icon
