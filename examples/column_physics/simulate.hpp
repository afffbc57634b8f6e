// A whole run of the column physics.
#pragma once

#include "column_physics/model.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace examples::column_physics {

struct settings {
    iso::index size = 64;
    iso::index levels = 40;
    std::int64_t steps = 90;
};

/// The final fields have i fastest, and then follow their other dimensions in order.
struct outcome {
    std::vector<double> pressure, temperature, target, water, ground, path, layers;
    std::vector<int> substeps;
    double water_at_start = 0, water_at_end = 0, seconds_per_step = 0;
};

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, settings const& chosen);

}  // namespace examples::column_physics
