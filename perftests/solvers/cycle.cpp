// A multigrid cycle for Poisson's equation, beside a copy of one field, which measures the bandwidth.
#include <isotach/solver/solver.hpp>

#include <iostream>

#include "solvers/cases.hpp"

namespace perftests {

inline constexpr iso::stencil laplacian = [](auto u) {
    return u(i - 1) + u(i + 1) + u(j - 1) + u(j + 1) + u(k - 1) + u(k + 1) - 6 * u();
};

namespace {

bool time_between(char const* name, auto const& boundary) {
    backend const device;
    auto const cells = cube_of(256);
    auto const system = iso::linear_operator<laplacian>(device, cells, boundary);
    iso::multigrid solver(system);
    auto x = system.make_vector("x"), b = system.make_vector("b");
    iso::run<laplacian>(device, cells, iso::into(b), [&] {
        auto wanted = filled(cells.grown(1, i, j, k), 0.3);
        iso::fill_halo(device, cells, iso::into(wanted), iso::periodic(i), iso::periodic(j), iso::periodic(k));
        return wanted;
    }());
    int const cycles = solver.solve(iso::into(x), b).iterations;
    if (cycles > 12) std::cerr << name << " takes " << cycles << " cycles\n";
    take_turns(name,
               {{"cycle", [&] { solver.apply(b); }}, {"copy", [&] { iso::copy(device, cells, iso::into(x), b); }}});
    return cycles <= 12;
}

}  // namespace

bool time_cycle() {
    return time_between("cycle_walls", iso::tuple(iso::odd_mirror(i), iso::odd_mirror(j), iso::odd_mirror(k))) &&
           time_between("cycle_periodic", iso::tuple(iso::periodic(i), iso::periodic(j), iso::periodic(k)));
}

}  // namespace perftests
