// The translations in docs/learning/from_fortran.md, checked against the loops of from_fortran.f90.
#include <isotach/isotach.hpp>

#include <cmath>
#include <vector>

#include "check.hpp"

extern "C" void transport(int nx, int nz, double const* u, double dt, double* q, double* path);

namespace iso = isotach;
using iso::dims::i, iso::dims::k;

constexpr iso::stencil upwind = [](auto u, auto q) { return u() * iso::where(u() > 0, q(i - 1), q()); };
constexpr iso::stencil update = [](auto q, auto flux, auto dt) { return q() - dt() * (flux(i + 1) - flux()); };
constexpr auto sum_down =
    iso::scan(iso::backward(k), [](auto q) { return q(); }, [](auto above, auto q) { return above + q(); });

constexpr auto step = [](auto u, auto dt, auto q) {
    auto moved = update(q, upwind(u, q), dt);
    return iso::tuple(moved, sum_down(moved));
};

void translated(int nx, int nz, double const* u_data, double dt, double* q_data, double* path_data) {
    iso::naive const backend;
    iso::domain const cells{i.range(1, nx + 1), k.range(1, nz + 1)};
    iso::domain const faces{i.range(1, nx + 2), k.range(1, nz + 1)};
    auto const u = iso::view(u_data, faces, {1, nx + 1}, "u");
    auto const q = iso::view(q_data, cells.grown(1, i), {1, nx + 2}, "q");
    auto const path = iso::view(path_data, cells, {1, nx}, "path");

    auto next = iso::make_field<double>(backend, cells, "next");
    iso::run<step>(backend, cells, iso::into(next, path), u, dt, q);
    iso::copy(backend, cells, iso::into(q), next);
}

struct constants {
    double melting_point, warming, step;
    ISOTACH_MEMBERS(melting_point, warming, step);
};

extern "C" void change_phase(int n, constants const* c, double* t, double* water, double* ice);

// clang-format off
constexpr iso::stencil phase_change = [](auto c, auto t_in, auto water_in, auto ice_in) {
    auto t = t_in(), water = water_in(), ice = ice_in();
    auto ended = iso::zero_like(t) == 0;                                     // True, at each point
    iso::when(t <= c.melting_point, iso::into(t, water, ice, ended), [&] {   // if (...) then
        t = t + c.warming * water;
        ice = ice + water;
        water = 0;
    }, [&] {                                                                 // else
        ended = iso::iterate<100>(iso::into(t, water, ice), [&] {            //   do while (...)
            auto melted = iso::min(ice, c.step);
            t = t - c.warming * melted;
            ice = ice - melted;
            water = water + melted;
            return !(t > c.melting_point && ice > 0);
        });                                                                  //   end do
    });                                                                      // end if
    return iso::tuple(t, water, ice, ended);
};
// clang-format on

void compare_physics() {
    constexpr int n = 40;
    constants const c{.melting_point = 273.15, .warming = 0.33, .step = 0.25};
    std::vector<double> t(n), water(n), ice(n);
    for (int x = 0; x < n; ++x) {
        t[x] = 273.5 + std::sin(x * x);
        water[x] = 1 + std::cos(x);
        ice[x] = x % 5;
    }
    std::vector<double> fortran_t = t, fortran_water = water, fortran_ice = ice;
    change_phase(n, &c, fortran_t.data(), fortran_water.data(), fortran_ice.data());

    iso::domain const line{i.range(0, n)};
    auto const of = [&](std::vector<double>& values) { return iso::view(values.data(), line, {1}); };
    bool const ended = iso::run<phase_change>(iso::naive{}, line, iso::into(of(t), of(water), of(ice), iso::op::all), c,
                                              of(t), of(water), of(ice));
    check("every loop ended", ended);
    for (int x = 0; x < n; ++x) {
        check_close("t", t[x], fortran_t[x]);
        check_close("the water", water[x], fortran_water[x]);
        check_close("the ice", ice[x], fortran_ice[x]);
    }
}

int main() {
    constexpr iso::index nx = 11, nz = 6;
    std::vector<double> u((nx + 1) * nz), q((nx + 2) * nz), path(nx * nz);
    for (int n = 0; n < std::ssize(u); ++n) u[n] = std::sin(n * n);
    for (int n = 0; n < std::ssize(q); ++n) q[n] = 2 + std::cos(0.3 * n * n);
    std::vector<double> fortran_q = q, fortran_path = path;

    transport(nx, nz, u.data(), 0.4, fortran_q.data(), fortran_path.data());
    translated(nx, nz, u.data(), 0.4, q.data(), path.data());
    for (int n = 0; n < std::ssize(q); ++n) check_close("q", q[n], fortran_q[n]);
    for (int n = 0; n < std::ssize(path); ++n) check_close("the path", path[n], fortran_path[n]);
    compare_physics();
}
