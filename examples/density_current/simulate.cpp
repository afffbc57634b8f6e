#include "density_current/simulate.hpp"

#include "common/decomposed.hpp"
#include "common/time_loop.hpp"

namespace examples::density_current {
namespace {

/// A mirror reads up to the third face from its wall, which belongs to the fourth cell.
constexpr int thinnest_part = 4;

template <class Backend, class Cells>
outcome simulate_on(Backend backend, Cells const& cells, setup const& run) {
    model<Backend, Cells> air(backend, cells, run.dx);
    double const seconds_per_step = time_loop(backend, run.steps, [&](std::int64_t) { air.step(run.dt); });
    return {.fields = {.u = collect(backend, cells, air.now().u, run.columns + 1, run.rows),
                       .w = collect(backend, cells, air.now().w, run.columns, run.rows + 1),
                       .theta = collect(backend, cells, air.now().theta, run.columns, run.rows),
                       .p = collect(backend, cells, air.now().p, run.columns, run.rows)},
            .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, setup const& run) {
    return with_cells(rectangle(run.columns, run.rows), thinnest_part, [&](auto const& cells) {
        return iso::with_backend(backend, [&](auto found) { return simulate_on(found, cells, run); });
    });
}

}  // namespace examples::density_current
