// The processes that make precipitation, change its phase and evaporate it. Each adds to the budget of its level.
#pragma once

#include "microphysics/air.hpp"
#include "microphysics/saturation.hpp"
#include "microphysics/solver.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

#include <cstddef>

namespace examples::microphysics {

/// The precipitation that a level holds during the step.
template <class T>
struct shaft {
    T cover;
    T rain, snow;  ///< kg/kg within the cover
    T speed_gain;  ///< Of all that falls through thin air
};

/// Ice, rain and snow come in from above and leave at their fall speeds. Thin layers of cloud overlap fully, and
/// thick ones at random.
template <class T>
ISOTACH_HOST_DEVICE constexpr shaft<T> sediment(budget<T>& b, air<T> const& a, auto const& above, auto const& c) {
    T const zero = iso::zero_like(a.t);
    shaft<T> falls{zero, zero, zero, iso::min(iso::sqrt(c.reference_density / a.density), c.most_speed_gain)};
    auto const fall = [&](std::size_t s, T flux, auto least_speed, auto reference, auto power) {
        b.inflow[s] += flux * a.per_flux;
        T speed = least_speed * falls.speed_gain;
        T const content = iso::max(a.density * a.water[s], flux / speed);
        iso::when(c.variable_speeds && content > reference, iso::into(speed),
                  [&] { speed *= iso::pow(content / reference, power); });
        b.falling[s] = speed * a.density * a.per_flux;
        return (a.water[s] + b.inflow[s]) / (1 + b.falling[s]);
    };
    fall(ice, above.flux.ice, c.ice_speed, c.ice_reference, c.ice_speed_power);
    T const drops = fall(rain, above.flux.rain, c.rain_speed, c.rain_reference, c.rain_speed_power);
    T const flakes = fall(snow, above.flux.snow, c.snow_speed, c.snow_reference, c.snow_speed_power);

    T const overlap = iso::exp(-a.mass / (a.density * c.overlap_length));
    iso::when(drops + flakes > c.least_water, iso::into(falls.cover, falls.rain, falls.snow), [&] {
        T const aligned = (1 - iso::max(a.cover, above.cover)) / iso::max(1 - above.cover, c.least_cover);
        T const clear = (1 - above.precipitation_cover) * (overlap * aligned + (1 - overlap) * (1 - a.cover));
        falls.cover = iso::clamp(1 - clear, c.least_precipitation_cover, 1);
        falls.rain = drops / falls.cover;
        falls.snow = flakes / falls.cover;
    });
    return falls;
}

/// Crystals stick together as snow, the more so the warmer they are.
template <class T>
ISOTACH_HOST_DEVICE constexpr void aggregate(budget<T>& b, air<T> const& a, auto const& c) {
    iso::when(a.t <= c.t_melt && a.ice_in_cloud > c.least_cloud, iso::into(b.rate[ice][snow]), [&] {
        T const stickiness = iso::exp(c.aggregation_slope * (a.t - c.t_melt));
        T const onset = 1 - iso::exp(-iso::min(iso::pow(a.ice_in_cloud / c.aggregation_threshold, 2), c.most_rate));
        b.rate[ice][snow] += c.dt * c.aggregation_rate * stickiness * onset;
    });
}

/// In 1/cm^3.
template <class T>
ISOTACH_HOST_DEVICE constexpr T droplet_number(environment<T> const& e, ground<T> const& g, auto const& c) {
    return iso::max(
        iso::where(c.given_aerosol, e.droplets, c.droplets_sea + g.land * (c.droplets_land - c.droplets_sea)),
        c.least_droplets);
}

/// Droplets collide with each other and with rain. In frost the result is snow.
template <class T>
ISOTACH_HOST_DEVICE constexpr void collide(budget<T>& b, air<T> const& a, environment<T> const& e,
                                           shaft<T> const& falls, T droplets, auto const& above, auto const& c) {
    iso::when(a.liquid_in_cloud > c.collision_threshold, iso::into(b.rate[liquid]), [&] {
        T rate = iso::zero_like(a.t);
        iso::when(
            c.power_law_rain, iso::into(rate),
            [&] {
                rate = c.conversion_scale * iso::pow(a.liquid_in_cloud, c.conversion_water_power) *
                       iso::pow(droplets, c.conversion_number_power);
                iso::when(falls.rain > c.least_cloud, iso::into(rate), [&] {
                    rate += c.accretion_scale * iso::pow(a.liquid_in_cloud * falls.rain, c.accretion_power) /
                            a.liquid_in_cloud;
                });
            },
            [&] {
                T const gain = 1 + c.simple_collection * iso::sqrt(iso::max(above.flux.rain + above.flux.snow, 0));
                rate =
                    c.simple_rate * gain * (1 - iso::exp(-gain * iso::pow(a.liquid_in_cloud / c.simple_threshold, 2)));
            });
        rate = iso::min(c.dt * e.variance * rate, c.most_rate);
        b.rate[liquid][rain] += iso::where(a.t > c.t_melt, rate, 0);
        b.rate[liquid][snow] += iso::where(a.t > c.t_melt, 0, rate);
    });
}

/// Snow sweeps up supercooled droplets.
template <class T>
ISOTACH_HOST_DEVICE constexpr void rime(budget<T>& b, air<T> const& a, shaft<T> const& falls, auto const& c) {
    iso::when(
        c.riming && a.t < c.t_melt && a.liquid_in_cloud > c.collision_threshold, iso::into(b.rate[liquid][snow]), [&] {
            iso::when(falls.snow > c.riming_threshold, iso::into(b.rate[liquid][snow]), [&] {
                T const swept = c.riming_scale * falls.speed_gain * iso::pow(a.density * falls.snow, c.riming_power);
                b.rate[liquid][snow] += iso::min(c.dt * falls.cover * swept, c.most_rate);
            });
        });
}

/// The ice-bulb depression where there is snow or ice to feel it, and 0 elsewhere.
template <class T>
ISOTACH_HOST_DEVICE constexpr T cooling_of_snow(air<T> const& a, shaft<T> const& falls, auto const& c) {
    T depression = iso::zero_like(a.t);
    iso::when(falls.snow + a.water[ice] > c.least_cloud && a.water[vapour] < a.q_ice, iso::into(depression),
              [&] { depression = ice_bulb_depression(a.t, a.water[vapour], a.p, c); });
    return depression;
}

/// Ice and snow melt with the heat that the air has above the melting point.
template <class T>
ISOTACH_HOST_DEVICE constexpr void melt(budget<T>& b, air<T> const& a, T depression, auto const& c) {
    T const crystals = a.water[ice] + b.inflow[ice];
    T const flakes = a.water[snow] + b.inflow[snow];
    T const warmth = a.t - depression - c.t_melt;
    iso::when(warmth > 0 && crystals + flakes > c.least_water, iso::into(b.amount[ice][rain], b.amount[snow][rain]),
              [&] {
                  T const most = warmth * c.cp / (c.l_sublimation - c.l_vaporisation) *
                                 iso::min(c.dt * (1 + warmth) / c.melting_time, 1);
                  T const share = iso::min(most / (crystals + flakes), 1);
                  b.amount[ice][rain] += share * crystals;
                  b.amount[snow][rain] += share * flakes;
              });
}

/// Supercooled rain freezes by chance, and in deep frost all droplets do.
template <class T>
ISOTACH_HOST_DEVICE constexpr void freeze(budget<T>& b, air<T> const& a, shaft<T> const& falls, auto const& c) {
    iso::when(falls.rain > c.least_cloud && a.t < c.t_melt, iso::into(b.rate[rain][snow]), [&] {
        T const chance = iso::exp(c.freezing_slope * iso::min(c.t_melt - a.t, c.most_supercooling)) - 1;
        T const size = iso::pow(a.density * falls.rain / c.precipitation_reference, c.freezing_power);
        b.rate[rain][snow] += iso::min(c.dt * c.freezing_scale * chance * size, c.most_rate);
    });
    iso::when(a.t < c.t_homogeneous && a.water[liquid] > c.least_water, iso::into(b.amount[liquid][ice]),
              [&] { b.amount[liquid][ice] += a.water[liquid]; });
}

/// Rain and snow evaporate where they fall through clear air. Returns the cover that is left to them.
template <class T>
ISOTACH_HOST_DEVICE constexpr T evaporate_precipitation(budget<T>& b, air<T> const& a, shaft<T> const& falls,
                                                        T depression, T habit, auto const& c) {
    T cover = falls.cover;
    T const clear = iso::max(falls.cover - a.cover, 0);
    iso::when(clear > c.least_cover, iso::into(b.amount[rain][vapour], b.amount[snow][vapour], cover), [&] {
        T const limit =
            c.evaporation_humidity + (1 - c.evaporation_humidity) * clear / iso::max(1 - a.cover, c.least_cover);
        T const wet_deficit = limit * a.q_liquid - a.q_clear;
        T const icy_deficit = limit * a.q_ice - a.q_clear;
        T drops = iso::zero_like(a.t);
        T flakes = iso::zero_like(a.t);
        iso::when(falls.rain > c.least_cloud && wet_deficit > 0, iso::into(drops), [&] {
            T const rate = c.rain_evaporation *
                           iso::pow(a.density * falls.rain / c.precipitation_reference, c.rain_evaporation_power);
            drops = clear * wet_deficit * iso::min(c.dt * rate, a.damping);
        });
        iso::when(falls.snow > c.least_cloud && icy_deficit > 0, iso::into(flakes), [&] {
            T const rate = habit * c.snow_sublimation *
                           iso::pow(a.density * falls.snow / c.precipitation_reference, c.snow_sublimation_power);
            flakes = clear * iso::min(icy_deficit * c.dt * rate, depression / warming(snow, c));
        });
        b.amount[rain][vapour] += drops;
        b.amount[snow][vapour] += flakes;
        T const held = a.water[rain] + b.inflow[rain] + a.water[snow] + b.inflow[snow];
        cover -= c.cover_loss * clear * iso::min((drops + flakes) / held, 1);
    });
    return cover;
}

}  // namespace examples::microphysics
