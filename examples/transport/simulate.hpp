// A whole run of the transport model on one backend.
#pragma once

#include "common/plane.hpp"
#include "common/time_loop.hpp"
#include "transport/grid.hpp"
#include "transport/model.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>

namespace examples::transport {

struct schedule {
    std::int64_t steps = 0;
    double dt = 0;      ///< Seconds.
    double period = 0;  ///< If positive, the winds are scaled by cos(pi t / period), which undoes their work by then.

    [[nodiscard]] double wind_scale(std::int64_t step) const {
        return period > 0 ? std::cos(std::numbers::pi * static_cast<double>(step) * dt / period) : 1;
    }
};

struct outcome {
    plane middle, end;  ///< The tracer after `steps / 2` steps, and after all.
    double outflow = 0;
    double seconds_per_step = 0;
};

template <class Backend>
outcome simulate(Backend backend, grid const& cells, plane const& start, schedule const& time) {
    model<Backend> air(backend, cells, start);
    plane middle = start;
    double const seconds_per_step = time_loop(backend, time.steps, [&](std::int64_t n) {
        air.step(time.dt, time.wind_scale(n), time.wind_scale(n + 1));
        if (n + 1 == time.steps / 2) middle = air.tracer();
    });
    return {.middle = middle, .end = air.tracer(), .outflow = air.outflow(), .seconds_per_step = seconds_per_step};
}

outcome simulate_on_gpu(grid const& cells, plane const& start, schedule const& time);

}  // namespace examples::transport
