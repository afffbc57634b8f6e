// The translation in docs/learning/from_fortran.md, checked against the loops of from_fortran.f90.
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
}
