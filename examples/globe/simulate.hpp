// A whole run on the cubed sphere.
#pragma once

#include "globe/sphere.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace examples::globe {

struct setup {
    cube grid{};
    flow start;
    double viscosity = 0;
    double seconds = 0;
    std::optional<std::int64_t> steps;  ///< Of the longest stable length, in place of `seconds`.
};

/// Only the first rank has the fields.
struct outcome {
    std::vector<double> surface, vorticity;
    std::array<std::vector<double>, 3> wind;
    std::int64_t steps = 0;
    double dt = 0, mass_drift = 0, seconds_per_step = 0;
    bool is_finite = true;
};

/// `backend` is a name for `isotach::with_backend`.
outcome simulate(std::string const& backend, setup const& run);

}  // namespace examples::globe
