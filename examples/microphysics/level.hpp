// One level of the cloud scheme, from its inputs and what the level above hands down. It works on the values of a
// scan and on plain numbers alike.
#pragma once

#include "microphysics/air.hpp"
#include "microphysics/cloud.hpp"
#include "microphysics/precipitation.hpp"
#include "microphysics/saturation.hpp"
#include "microphysics/solver.hpp"
#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

#include <cstddef>

namespace examples::microphysics {

template <class T>
struct level_result {
    handed_down<T> below;
    outputs<T> out;
};

/// The state after the other schemes' tendencies.
template <class T>
ISOTACH_HOST_DEVICE constexpr state<T> forced(inputs<T> const& in, auto const& c) {
    state<T> start = in.now;
    start.t += c.dt * in.forcing.t;
    start.cover += c.dt * in.forcing.cover;
    for (std::size_t s = 0; s < species_count; ++s) start.water[s] += c.dt * in.forcing.water[s];
    return start;
}

/// The effective radius of droplets.
template <class T>
ISOTACH_HOST_DEVICE constexpr T droplet_radius(air<T> const& a, T droplets, auto const& c) {
    T radius = iso::zero_like(a.t) + c.least_droplet_radius;
    iso::when(a.liquid_in_cloud > c.collision_threshold, iso::into(radius), [&] {
        T const volume = a.density * a.liquid_in_cloud / (c.water_density * c.droplet_spread * droplets);
        // A sphere of unit volume has a radius of 0.62, and a cubic centimetre is 0.01 m across.
        radius =
            iso::clamp(iso::pow(volume, c.radius_power) * 62 / 10000, c.least_droplet_radius, c.most_droplet_radius);
    });
    return radius;
}

/// The tendencies and fluxes that take a level from `start` to `water`.
template <class T>
ISOTACH_HOST_DEVICE constexpr void close_budget(level_result<T>& r, state<T> const& start, by_species<T> water,
                                                air<T> const& a, budget<T> const& b, auto const& above, auto const& c) {
    T const to_flux = a.mass / c.dt;
    auto& flux = r.below.flux;
    flux.ice = b.falling[ice] * water[ice] * to_flux;
    flux.rain = b.falling[rain] * water[rain] * to_flux;
    flux.snow = b.falling[snow] * water[snow] * to_flux;
    flux.sinking_liquid = b.sinking * water[liquid] * to_flux;
    flux.sinking_ice = b.sinking * water[ice] * to_flux;

    T heating = iso::zero_like(a.t);
    for (std::size_t s = 0; s < condensate_count; ++s) {
        T const outflow = water[s] * (s == liquid || s == ice ? b.falling[s] + b.sinking : b.falling[s]);
        T const negative = iso::min(water[s], 0);
        water[s] = iso::max(water[s], 0);
        water[vapour] += negative;
        T const made = water[s] - start.water[s] + outflow - b.inflow[s];
        heating += warming(s, c) * made;
        flux.made[s] = above.flux.made[s] + made * to_flux;
        flux.tidied[s] = above.flux.tidied[s] + (a.tidied[s] + negative) * to_flux;
    }
    flux.heat = above.flux.heat + c.cp * heating * to_flux;
    r.out.tendency.t = heating / c.dt;
    for (std::size_t s = 0; s < species_count; ++s) r.out.tendency.water[s] = (water[s] - start.water[s]) / c.dt;

    T cover = iso::clamp((a.cover + b.cover_gain) / (1 + b.cover_loss), 0, 1);
    r.below.sinking_cover = b.sinking * cover * to_flux;
    iso::when(cover < c.least_cover || water[liquid] + water[ice] < c.least_cloud, iso::into(cover),
              [&] { cover = 0; });
    r.below.cover = cover;
    r.out.tendency.cover = (cover - start.cover) / c.dt;
}

/// `thickness` is the level's, in Pa. `habits` is the table of crystal growth.
template <class T>
ISOTACH_HOST_DEVICE constexpr level_result<T> cloud_level(auto const& above, inputs<T> const& in, T thickness,
                                                          ground<T> const& g, auto const& habits, auto const& c) {
    auto const& e = in.around;
    state<T> const start = forced(in, c);
    air<T> const a = air_of(start, e.p, thickness, c);
    T const change = forced_change(a, e, c);
    T const depth = depth_in_cloud(a, above, c);
    T const habit = habit_at(a.t, habits, c);
    T const droplets = droplet_number(e, g, c);

    budget<T> b = empty_budget<T>(iso::zero_like(a.t));
    remove_supersaturation(b, a, c);
    detrain(b, a, e, c);
    subside(b, a, e, above, c);
    erode(b, a, e, c);
    evaporate_cloud(b, a, change, c);
    grow_cloud(b, a, g, change, c);
    deposit(b, a, e, depth, habit, c);
    shaft<T> const falls = sediment(b, a, above, c);
    aggregate(b, a, c);
    collide(b, a, e, falls, droplets, above, c);
    rime(b, a, falls, c);
    T const depression = cooling_of_snow(a, falls, c);
    melt(b, a, depression, c);
    freeze(b, a, falls, c);
    T const precipitation_cover = evaporate_precipitation(b, a, falls, depression, habit, c);

    level_result<T> r{};
    close_budget(r, start, apply_budget(a.water, b, c), a, b, above, c);
    r.below.cloud_depth = depth;
    r.below.precipitation_cover = precipitation_cover;
    r.out.precipitation_cover = precipitation_cover;
    r.out.droplet_radius = droplet_radius(a, droplets, c);
    r.out.crystal_radius = iso::clamp(c.crystal_radius * iso::exp(c.crystal_radius_slope * (a.t - c.t_melt)),
                                      c.least_crystal_radius, c.crystal_radius);
    return r;
}

/// All water that passes a half level.
ISOTACH_HOST_DEVICE constexpr auto total_flux(auto const& flux) {
    return flux.ice + flux.rain + flux.snow + flux.sinking_liquid + flux.sinking_ice;
}

/// The bundle of `read` of each of the fields `in`.
template <class T>
ISOTACH_HOST_DEVICE constexpr inputs<T> values_of(auto const& in, auto const& read) {
    auto const state_of = [&](auto const& s) {
        return state<T>{read(s.t),
                        read(s.cover),
                        {read(s.water[liquid]), read(s.water[ice]), read(s.water[rain]), read(s.water[snow]),
                         read(s.water[vapour])}};
    };
    auto const& e = in.around;
    return {state_of(in.now),
            state_of(in.forcing),
            {read(e.p), read(e.omega), read(e.shortwave), read(e.longwave), read(e.mass_flux), read(e.updraught_water),
             read(e.detrained_cloud), read(e.detrained_snow), read(e.mixing), read(e.droplets), read(e.nuclei),
             read(e.variance)}};
}

}  // namespace examples::microphysics
