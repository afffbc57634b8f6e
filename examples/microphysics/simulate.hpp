// A whole run of the cloud scheme.
#pragma once

#include "microphysics/columns.hpp"
#include "microphysics/parameters.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace examples::microphysics {

struct outcome {
    columns air;                 ///< At the end
    std::vector<double> fallen;  ///< In each column, kg/m^2
    double water_drift = 0, reference_error = 0, seconds_per_step = 0;
};

/// `backend` is `naive`, `openmp` or `cuda`.
outcome simulate(std::string const& backend, columns air, parameters<double> const& constants, std::int64_t steps);

}  // namespace examples::microphysics
