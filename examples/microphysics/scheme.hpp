// The cloud scheme as a program: one scan down the column, its fluxes on the half levels, and what reaches the ground.
#pragma once

#include "microphysics/level.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

namespace examples::microphysics {

using iso::dims::k;

inline constexpr auto sweep =
    iso::scan(iso::forward(k), iso::initial(handed_down<double>{}),
              [](auto above, auto in, auto p_half, auto g, auto habits, auto c) {
                  using real = decltype(p_half(k + 1) - p_half());
                  auto const [below, out] = cloud_level<real>(above, values_of<real>(in, [](auto f) { return f(); }),
                                                              p_half(k + 1) - p_half(), {g.p(), g.land()}, habits, c);
                  return iso::tuple(below, iso::tuple(out, below.flux));
              });

/// A half level has the flux through the floor of the level above it, and nothing enters at the top.
inline constexpr auto on_half_levels = iso::piecewise(
    iso::staggered(k), iso::first(k), [](auto f) { return iso::zero_like(f); }, iso::elsewhere,
    [](auto f) { return f(k - 1); });

/// Gives the `outputs`, the `fluxes` and the precipitation at the ground.
inline constexpr auto cloud_scheme = [](auto in, auto p_half, auto g, auto habits, auto c) {
    auto const [out, flux] = sweep(in, p_half, g, habits, c);
    return iso::tuple(out, iso::map(on_half_levels, flux), iso::last_level(k, total_flux(flux)));
};

}  // namespace examples::microphysics
