// One step of the cloud scheme by plain loops, and how far other results are from it.
#pragma once

#include "microphysics/columns.hpp"
#include "microphysics/parameters.hpp"

#include <vector>

namespace examples::microphysics {

/// The 24 outputs, laid out as `columns::values`, and then the precipitation as level 0 of one more array.
std::vector<double> plain_step(columns const& air, parameters<double> const& c);

/// The size against which errors of each of those 25 arrays count: the largest value of its kind, such as all fluxes of
/// water, or a small one if the air is still.
std::vector<double> scales_of(std::vector<double> const& expected);

}  // namespace examples::microphysics
