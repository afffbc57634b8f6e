// The air of one level as the processes see it: forced, tidied, and with what several of them need.
#pragma once

#include "microphysics/saturation.hpp"
#include "microphysics/solver.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

#include <array>
#include <cstddef>

namespace examples::microphysics {

template <class T>
struct air {
    T t, cover;
    by_species<T> water;
    std::array<T, condensate_count> tidied;  ///< What turned to vapour before the processes
    T p, density, mass;                      ///< The last in kg/m^2
    T per_flux;                              ///< What a unit of flux adds in a step
    saturation<T> saturated;
    T q_liquid, q_ice;  ///< The humidities at saturation
    T damping;          ///< The share of an excess that condenses, since that warms the air
    T q_clear;          ///< The humidity outside the cloud
    T supersaturation;  ///< The saturation at which cloud forms in clear air
    T liquid_in_cloud, ice_in_cloud, liquid_share;
};

/// Turns cloud without cover, traces and negative amounts to vapour.
template <class T>
ISOTACH_HOST_DEVICE constexpr void tidy(air<T>& a, auto const& c) {
    iso::when(a.water[liquid] + a.water[ice] < c.least_cloud || a.cover < c.least_cover,
              iso::into(a.tidied[liquid], a.tidied[ice], a.cover), [&] {
                  a.tidied[liquid] = a.water[liquid];
                  a.tidied[ice] = a.water[ice];
                  a.cover = 0;
              });
    for (std::size_t s = 0; s < condensate_count; ++s) {
        iso::when(a.water[s] < c.least_water, iso::into(a.tidied[s]), [&] { a.tidied[s] = a.water[s]; });
        a.water[s] -= a.tidied[s];
        a.water[vapour] += a.tidied[s];
        a.t -= warming(s, c) * a.tidied[s];
    }
}

template <class T>
ISOTACH_HOST_DEVICE constexpr air<T> air_of(state<T> const& start, T p, T thickness, auto const& c) {
    air<T> a{};
    a.t = start.t;
    a.cover = iso::clamp(start.cover, 0, 1);
    a.water = start.water;
    for (T& tidied : a.tidied) tidied = iso::zero_like(p);
    tidy(a, c);

    a.p = p;
    a.density = p / (c.r_dry * a.t);
    a.mass = thickness / c.gravity;
    a.per_flux = c.dt / a.mass;
    a.saturated = saturation_at(a.t, p, c);
    a.q_liquid = humidity(a.saturated.e_liquid, p, c);
    a.q_ice = humidity(iso::min(a.saturated.e_ice, a.saturated.e_liquid), p, c);
    a.damping = 1 / (1 + a.saturated.warming * a.saturated.slope);
    a.q_clear = iso::clamp((a.water[vapour] - a.cover * a.saturated.q) / iso::max(1 - a.cover, c.least_cover), 0,
                           2 * a.saturated.q);
    a.supersaturation = iso::zero_like(p) + 1;
    iso::when(c.ice_supersaturation && a.t < c.t_melt, iso::into(a.supersaturation), [&] {
        a.supersaturation = iso::max(iso::min(c.nucleation_a - c.nucleation_b * a.t, a.q_liquid / a.saturated.q), 1);
    });

    T const per_cover = 1 / iso::max(a.cover, c.least_cover);
    a.liquid_in_cloud = iso::min(a.water[liquid] * per_cover, c.most_in_cloud);
    a.ice_in_cloud = iso::min(a.water[ice] * per_cover, c.most_in_cloud);
    a.liquid_share = a.water[liquid] / iso::max(a.water[liquid] + a.water[ice], c.least_water);
    return a;
}

}  // namespace examples::microphysics
