// The smallest GridTools program that runs diffusion; compile_time.py compiles it beside library/minimal.cpp.
#include <gridtools/stencil/cartesian.hpp>
#include <gridtools/storage/builder.hpp>
#include <gridtools/storage/sid.hpp>

#include "peers/diffusion_stages.hpp"

#ifdef __CUDACC__
#include <gridtools/stencil/gpu.hpp>
#include <gridtools/storage/gpu.hpp>
using backend = gridtools::stencil::gpu<>;
using layout = gridtools::storage::gpu;
#else
#include <gridtools/stencil/cpu_ifirst.hpp>
#include <gridtools/storage/cpu_ifirst.hpp>
using backend = gridtools::stencil::cpu_ifirst<>;
using layout = gridtools::storage::cpu_ifirst;
#endif

int main(int argc, char** /*argv*/) {
    auto const n = 64 * static_cast<gridtools::uint_t>(argc);
    auto const builder = gridtools::storage::builder<layout>.type<double>().dimensions(n + 4, n + 4, n).halos(2, 2, 0);
    auto const u = builder.build();
    auto const nu = builder.build();
    auto const out = builder.build();
    gridtools::halo_descriptor const interior(2, 2, 2, n + 1, n + 4);
    auto const grid = gridtools::stencil::make_grid(interior, interior, static_cast<gridtools::int_t>(n));
    gridtools::stencil::run(perftests::stages::diffusion<double>{}, backend{}, grid, out, u, nu);
}
