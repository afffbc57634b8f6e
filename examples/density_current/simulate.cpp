#include "density_current/simulate.hpp"

#include "common/time_loop.hpp"

namespace examples::density_current {
namespace {

template <class Backend>
outcome simulate_on(Backend backend, setup const& run) {
    model<Backend> air(backend, rectangle(run.columns, run.rows), run.dx);
    double const seconds_per_step = time_loop(backend, run.steps, [&](std::int64_t) { air.step(run.dt); });
    return {.fields = {.u = download(backend, air.now().u, run.columns + 1, run.rows),
                       .w = download(backend, air.now().w, run.columns, run.rows + 1),
                       .theta = download(backend, air.now().theta, run.columns, run.rows),
                       .p = download(backend, air.now().p, run.columns, run.rows)},
            .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, setup const& run) {
    return iso::with_backend(backend, [&](auto found) { return simulate_on(found, run); });
}

}  // namespace examples::density_current
