// A whole run of the density current on one backend.
#pragma once

#include "common/plane.hpp"
#include "common/time_loop.hpp"
#include "density_current/model.hpp"

#include <cstdint>

namespace examples::density_current {

struct setup {
    iso::index columns = 0, rows = 0;
    double dx = 0;  ///< Metres.
    double dt = 0;  ///< Seconds.
    std::int64_t steps = 0;
};

struct outcome {
    state<plane> fields;  ///< The winds include the faces on both walls.
    double seconds_per_step = 0;
};

template <class Backend>
outcome simulate(Backend backend, setup const& run) {
    model<Backend> air(backend, rectangle(run.columns, run.rows), run.dx);
    double const seconds_per_step = time_loop(backend, run.steps, [&](std::int64_t) { air.step(run.dt); });
    return {.fields = {.u = download(backend, air.now().u, run.columns + 1, run.rows),
                       .w = download(backend, air.now().w, run.columns, run.rows + 1),
                       .theta = download(backend, air.now().theta, run.columns, run.rows),
                       .p = download(backend, air.now().p, run.columns, run.rows)},
            .seconds_per_step = seconds_per_step};
}

outcome simulate_on_gpu(setup const& run);

}  // namespace examples::density_current
