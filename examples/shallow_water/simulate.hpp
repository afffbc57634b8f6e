// A whole run of the shallow-water model.
#pragma once

#include "common/plane.hpp"
#include "shallow_water/model.hpp"

#include <cstdint>
#include <string>

namespace examples::shallow_water {

struct outcome {
    state<plane> fields;  ///< On the first rank; empty on the others.
    double seconds_per_step = 0;
};

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, iso::index size, std::int64_t steps);

}  // namespace examples::shallow_water
