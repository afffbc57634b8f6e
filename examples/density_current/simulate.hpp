// A whole run of the density current.
#pragma once

#include "common/plane.hpp"
#include "density_current/model.hpp"

#include <cstdint>
#include <string>

namespace examples::density_current {

struct setup {
    iso::index columns = 0, rows = 0;
    double dx = 0;  ///< Metres.
    double dt = 0;  ///< Seconds.
    std::int64_t steps = 0;
};

struct outcome {
    state<plane> fields;  ///< On the first rank only. The winds include the faces on both walls.
    double seconds_per_step = 0;
};

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, setup const& run);

}  // namespace examples::density_current
