// A whole run of the transport model.
#pragma once

#include "common/plane.hpp"
#include "transport/grid.hpp"
#include "transport/model.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>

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

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, grid const& cells, plane const& start, schedule const& time);

}  // namespace examples::transport
