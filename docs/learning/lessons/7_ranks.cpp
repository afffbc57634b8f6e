// Lesson 7: the channel of lesson 3, on any number of MPI ranks. Link isotach::mpi, and start it with mpiexec.
#include <mpi.h>
#include <isotach/distributed/distributed.hpp>
#include <isotach/isotach.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>
#include <utility>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

// The programs do not change.
constexpr auto wave = [](auto kx, auto ky) {
    return 280 + 10 * iso::cos(kx * (iso::position(i) - 5)) * iso::cos(ky * (iso::position(j) + 0.5));
};
constexpr iso::stencil diffuse = [](auto t, auto nu) {
    return t() + nu() * (t(i + 1) + t(i - 1) + t(j + 1) + t(j - 1) - 4 * t());
};

void simulate() {
    constexpr int nx = 25, ny = 12, steps = 50;
    constexpr double nu = 0.2, kx = 2 * std::numbers::pi / nx, ky = std::numbers::pi / ny;
    iso::naive const backend;

    // A decomposition takes the place of the domain. Every rank makes each call that takes it, in the same order.
    iso::domain const whole{i.range(0, nx), j.range(0, ny)};
    auto const cells = iso::decompose(MPI_COMM_WORLD, whole, iso::split(i), iso::split(j), iso::periodic(i));

    // A field covers this rank's part and its halo. Indices stay global, so positions need no offset.
    auto t = iso::make_field<double>(backend, cells.grown(1, i, j), "t");
    auto next = iso::make_field<double>(backend, t.bounds(), "next");
    iso::run<wave>(backend, cells.part(), iso::into(t), kx, ky);

    // `fill_halo` serves the true walls, and fetches the rest of the halo. `run` fetches what it reads if that is
    // stale.
    for (int step = 0; step < steps; ++step) {
        iso::fill_halo(backend, cells, iso::into(t), iso::periodic(i), iso::zero_gradient(j));
        iso::run<diffuse>(backend, cells, iso::into(next), t, nu);
        std::swap(t, next);
    }

    // Every rank gets the total. An exact sum does not depend on how the points are shared out.
    double const heat = iso::reduce(backend, cells, iso::op::exact_sum, t);
    check_close("the heat", heat, 280.0 * nx * ny);

    // For output, rank 0 gathers the whole field. The other ranks' destinations are ignored.
    std::vector<double> all(cells.rank() == 0 ? whole.size() : 0);
    iso::gather(backend, cells, iso::into(iso::view(all.data(), whole, {1, nx})), t);
    if (cells.rank() != 0) return;

    double const amplitude = 10 * std::pow(1 - nu * (4 - 2 * std::cos(kx) - 2 * std::cos(ky)), steps);
    for (int y = 0; y < ny; ++y)
        for (int x = 0; x < nx; ++x)
            check_close("t", all[x + nx * y], 280 + amplitude * std::cos(kx * (x - 5)) * std::cos(ky * (y + 0.5)));
    std::printf("On %d ranks, the mean is %g K\n", cells.ranks(), heat / (nx * ny));
}

// A refusal in mid-run throws on one rank alone. Left uncaught, it ends that process, and mpiexec ends the others.
int main(int argc, char** argv) {
    int granted = 0;  // A backend with threads needs this level.
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &granted);
    simulate();
    MPI_Finalize();
}
