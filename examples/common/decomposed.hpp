// Dividing a rectangle among the ranks, if a launcher started the program, and collecting its fields again.
#pragma once

#include "common/plane.hpp"
#include "common/ranks.hpp"

#include <isotach/isotach.hpp>

#ifdef EXAMPLES_HAVE_MPI
#include <isotach/distributed/distributed.hpp>
#endif

namespace examples {

/// Calls `run` with `whole`, or under MPI with a decomposition of it whose parts are at least `least` cells wide.
auto with_cells(rectangle_type const& whole, [[maybe_unused]] int least, auto const& run,
                [[maybe_unused]] auto... periodic) {
#ifdef EXAMPLES_HAVE_MPI
    if (ranks::are_launched())
        return run(iso::decompose(MPI_COMM_WORLD, whole, iso::split(i, {.least = least}),
                                  iso::split(j, {.least = least}), periodic...));
#endif
    return run(whole);
}

/// The values of `field` on `rectangle(nx, ny)`. Only the first rank gets any.
plane collect(auto const& backend, rectangle_type const&, auto const& field, iso::index nx, iso::index ny) {
    return download(backend, field, nx, ny);
}

#ifdef EXAMPLES_HAVE_MPI
[[gnu::cold]] plane collect(auto const& backend, iso::decomposition<rectangle_type> const& cells, auto const& field,
                            iso::index nx, iso::index ny) {
    plane host;
    ranks::on_first([&] { host = {.nx = nx, .ny = ny}; });
    iso::gather(backend, cells, iso::into(iso::view(host.values.data(), rectangle(host.nx, host.ny), {1, host.nx})),
                field);
    backend.wait();
    return host;
}
#endif

}  // namespace examples
