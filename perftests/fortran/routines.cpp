// Diffusion as a routine for Fortran, and the same run from C++.
#include <isotach/interop/fortran.hpp>

#include "fortran/callers.hpp"
#include "programs.hpp"

using namespace perftests;

void timed_routines(iso::fortran_module& m) {
    m.add<diffusion>("diffuse", iso::out<double>("next", i, j, k), iso::in<double>("u", i, j, k),
                     iso::in<double>("nu", i, j, k));
}

void from_cpp(int calls, int n, double* next, double const* u, double const* nu) {
    iso::domain const cells{i.range(1, n + 1), j.range(1, n + 1), k.range(1, 2)};
    auto const next_view = iso::view(next, cells, {1, n, n * n});
    auto const u_view = iso::view(u, cells.grown(2, i, j), {1, n + 4, (n + 4) * (n + 4)});
    auto const nu_view = iso::view(nu, cells, {1, n, n * n});
    iso::openmp const backend;
    for (int call = 0; call < calls; ++call) iso::run<diffusion>(backend, cells, iso::into(next_view), u_view, nu_view);
}
