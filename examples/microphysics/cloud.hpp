// The processes that make and dissolve cloud. Each adds to the budget of its level.
#pragma once

#include "microphysics/air.hpp"
#include "microphysics/saturation.hpp"
#include "microphysics/solver.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

namespace examples::microphysics {

/// New condensate is liquid unless droplets would freeze at once.
template <class T>
ISOTACH_HOST_DEVICE constexpr void condense(budget<T>& b, air<T> const& a, T amount, auto const& c) {
    b.amount[vapour][liquid] += iso::where(a.t > c.t_homogeneous, amount, 0);
    b.amount[vapour][ice] += iso::where(a.t > c.t_homogeneous, 0, amount);
}

template <class T>
ISOTACH_HOST_DEVICE constexpr void evaporate(budget<T>& b, T liquid_share, T amount) {
    b.amount[liquid][vapour] += liquid_share * amount;
    b.amount[ice][vapour] += (1 - liquid_share) * amount;
}

/// Vapour condenses beyond what the cloud and the clear air can hold together.
template <class T>
ISOTACH_HOST_DEVICE constexpr void remove_supersaturation(budget<T>& b, air<T> const& a, auto const& c) {
    T const limit = a.saturated.q * (a.cover + (1 - a.cover) * a.supersaturation);
    T const excess = (a.water[vapour] - limit) * a.damping;
    iso::when(excess > c.least_water, iso::into(b.amount[vapour], b.cover_gain), [&] {
        condense(b, a, excess, c);
        b.cover_gain += c.nucleated_cover * (1 - a.cover) * iso::min(excess / c.least_updraught, 1);
    });
}

/// Convective updraughts leave cloud and snow behind.
template <class T>
ISOTACH_HOST_DEVICE constexpr void detrain(budget<T>& b, air<T> const& a, environment<T> const& e, auto const& c) {
    T const cloud = c.dt * iso::max(e.detrained_cloud, 0);
    b.amount[vapour][snow] += c.dt * iso::max(e.detrained_snow, 0);
    iso::when(cloud > c.least_water, iso::into(b.amount[vapour], b.cover_gain), [&] {
        b.amount[vapour][liquid] += a.saturated.liquid_share * cloud;
        b.amount[vapour][ice] += (1 - a.saturated.liquid_share) * cloud;
        iso::when(e.updraught_water > c.least_updraught, iso::into(b.cover_gain),
                  [&] { b.cover_gain += (1 - a.cover) * iso::min(cloud / e.updraught_water, 1); });
    });
}

/// The air round the updraughts sinks with its cloud, of which some evaporates where it meets clear air.
template <class T>
ISOTACH_HOST_DEVICE constexpr void subside(budget<T>& b, air<T> const& a, environment<T> const& e, auto const& above,
                                           auto const& c) {
    b.sinking = iso::clamp(e.mass_flux * a.per_flux, 0, c.most_subsidence);
    b.cover_loss += b.sinking;
    T const droplets = above.flux.sinking_liquid * a.per_flux;
    T const crystals = above.flux.sinking_ice * a.per_flux;
    b.inflow[liquid] += droplets;
    b.inflow[ice] += crystals;
    T const cloud = droplets + crystals;
    iso::when(cloud > c.least_water, iso::into(b.amount[liquid][vapour], b.amount[ice][vapour], b.cover_gain), [&] {
        T const cover = above.sinking_cover * a.per_flux;
        T const lost = iso::min(cloud, cover * iso::max(a.saturated.q - a.water[vapour], 0) * a.damping);
        evaporate<T>(b, droplets / cloud, lost);
        b.cover_gain += cover * (1 - lost / cloud);
    });
}

/// Turbulence mixes the edges of a cloud with clear air.
template <class T>
ISOTACH_HOST_DEVICE constexpr void erode(budget<T>& b, air<T> const& a, environment<T> const& e, auto const& c) {
    T const calm = c.erosion_rate + c.erosion_mixing * iso::max(e.mixing, 0);
    T const mixed = 1 - iso::exp(-c.dt * iso::where(e.mass_flux > 0, c.erosion_convective * calm, calm));
    T const cloud = a.water[liquid] + a.water[ice];
    iso::when(cloud > c.least_water, iso::into(b.amount[liquid][vapour], b.amount[ice][vapour], b.cover_loss), [&] {
        T const lost = iso::min(cloud, a.cover * mixed * iso::max(a.saturated.q - a.water[vapour], 0) * a.damping);
        evaporate(b, a.liquid_share, lost);
        b.cover_loss += lost / cloud;
    });
}

/// The change of the humidity at saturation in a step, by vertical motion and radiation.
template <class T>
ISOTACH_HOST_DEVICE constexpr T forced_change(air<T> const& a, environment<T> const& e, auto const& c) {
    T const descent = e.omega + c.gravity * iso::max(e.mass_flux, 0);
    T const heating = descent / (a.density * c.cp) + e.shortwave + e.longwave;
    return change_of_saturation<T>(a.t + iso::clamp(c.dt * heating, -c.most_cooling, c.most_cooling), a.saturated.q,
                                   a.p, c);
}

/// Cloud evaporates as it warms.
template <class T>
ISOTACH_HOST_DEVICE constexpr void evaporate_cloud(budget<T>& b, air<T> const& a, T change, auto const& c) {
    T const cloud = a.water[liquid] + a.water[ice];
    iso::when(change > 0 && cloud > c.least_water, iso::into(b.amount[liquid][vapour], b.amount[ice][vapour]), [&] {
        evaporate<T>(b, a.liquid_share,
                     iso::min(a.cover * change, cloud, iso::max(a.saturated.q - a.water[vapour], 0)));
    });
}

/// The relative humidity of clear air above which some of it is near saturation.
template <class T>
ISOTACH_HOST_DEVICE constexpr T critical_humidity(air<T> const& a, ground<T> const& g, auto const& c) {
    T critical = c.critical_humidity - c.critical_land * g.land;
    T const sigma = a.p / g.p;
    iso::when(sigma > c.critical_sigma, iso::into(critical),
              [&] { critical += (1 - critical) * iso::pow((sigma - c.critical_sigma) / (1 - c.critical_sigma), 2); });
    return critical;
}

/// As air cools its cloud thickens, and spreads into clear air whose humidity is evenly distributed.
template <class T>
ISOTACH_HOST_DEVICE constexpr void grow_cloud(budget<T>& b, air<T> const& a, ground<T> const& g, T change,
                                              auto const& c) {
    iso::when(change < -c.least_water, iso::into(b.amount[vapour], b.cover_gain), [&] {
        iso::when(a.cover > c.least_cover, iso::into(b.amount[vapour]), [&] {
            T const most = iso::max(a.water[vapour] - a.cover * (a.saturated.q + change), 0) * a.damping;
            condense<T>(b, a, iso::min(-a.cover * change, most), c);
        });
        T const threshold = a.saturated.q * iso::where(a.t > c.t_homogeneous, 1, a.supersaturation);
        T const critical = critical_humidity(a, g, c);
        iso::when(a.q_clear > critical * threshold, iso::into(b.amount[vapour], b.cover_gain), [&] {
            T const spread = (1 - a.cover) * -change / iso::max(2 * (threshold - a.q_clear), -change);
            T const amount = -change * spread / 2;
            iso::when(amount > c.least_water, iso::into(b.amount[vapour], b.cover_gain), [&] {
                b.cover_gain += spread;
                iso::when(
                    a.t > c.t_homogeneous, iso::into(b.amount[vapour]), [&] { b.amount[vapour][liquid] += amount; },
                    [&] { b.amount[vapour][ice] += amount + spread * (threshold - a.saturated.q) * a.damping; });
            });
        });
    });
}

/// The distance from the top of the cloud.
template <class T>
ISOTACH_HOST_DEVICE constexpr T depth_in_cloud(air<T> const& a, auto const& above, auto const& c) {
    T depth = iso::zero_like(a.t);
    iso::when(above.cover >= c.top_cover, iso::into(depth), [&] { depth = above.cloud_depth + a.mass / a.density; });
    return depth;
}

/// How much faster than a sphere a crystal grows at the temperature `t`, interpolated in the table.
template <class T>
ISOTACH_HOST_DEVICE constexpr T habit_at(T t, auto const& habits, auto const& c) {
    T const place = iso::clamp(t - c.table_start, 0, habit_count - 2);
    auto const n = iso::cast<int>(place);
    return habits[n] + (place - iso::floor(place)) * (habits[n + 1] - habits[n]);
}

/// Among supercooled droplets, crystals grow at their expense: the Wegener-Bergeron-Findeisen process.
template <class T>
ISOTACH_HOST_DEVICE constexpr void deposit(budget<T>& b, air<T> const& a, environment<T> const& e, T depth, T habit,
                                           auto const& c) {
    iso::when(a.t < c.t_melt && a.water[liquid] > c.least_cloud, iso::into(b.amount[liquid][ice]), [&] {
        T const excess = iso::max(a.saturated.e_liquid / a.saturated.e_ice - 1, 0);
        T const nuclei = c.nuclei_scale * e.nuclei * iso::exp(c.nuclei_a * excess - c.nuclei_b) / a.density;
        T const conduction = c.l_sublimation / (c.conductivity * a.t) * (c.l_sublimation / (c.r_vapour * a.t) - 1);
        T const diffusion = c.r_vapour * a.t * a.p / (c.diffusivity * a.saturated.e_ice);
        T const growth =
            habit * c.crystal_shape * iso::pow(nuclei, c.crystal_power) * excess / (conduction + diffusion);
        T const before = iso::max(a.ice_in_cloud, nuclei * c.crystal_mass);
        // The cube root of the density of ice is about 10.
        T const after = iso::pow(c.crystal_power * growth * c.dt / 10 + iso::pow(before, c.crystal_power), 1.5F);
        T const supply = iso::min(c.top_nuclei + (1 - c.top_nuclei) * depth / c.top_depth, 1);
        b.amount[liquid][ice] += iso::clamp(a.cover * supply * (after - before), 0, a.water[liquid]);
    });
}

}  // namespace examples::microphysics
