// The numbers that all versions of the dynamics problems share.
#pragma once

namespace perftests::dynamics {

namespace les {
inline constexpr double prandtl = 1. / 3, buoyancy = 9.81 / 300;
inline constexpr double rx = 0.02, ry = 0.025, rz = 0.04;  // The inverses of the spacings.
inline constexpr double length2 = 40;                      // The square of the mixing length.
}  // namespace les

/// Of the 25-point star, at a distance from 0 to 4.
constexpr double star_weight(int distance) {
    constexpr double eighth_order[] = {-205. / 24, 8. / 5, -1. / 5, 8. / 315, -1. / 560};
    return eighth_order[distance];
}

namespace icon {
inline constexpr double cpd = 1004.64, rd = 287.04, cvd = cpd - rd;
inline constexpr double viscosity_offset = 0.25;
inline constexpr double cfl_limit = 2.3, damping = 0.6, advection_dt = 0.1;
inline constexpr int first_damped = 10, undamped_below = 4;  // Levels.
inline constexpr double solver_dt = 0.01, increment_weight = 0.1;
inline constexpr int sponge_end = 12;
}  // namespace icon

}  // namespace perftests::dynamics
