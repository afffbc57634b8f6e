// What the cloud scheme reads, writes and hands down a column. The same bundles hold fields, and the values of a level.
// Levels count from the top down, and all is in SI units.
#pragma once

#include <isotach/isotach.hpp>

#include <array>
#include <cstddef>

namespace examples::microphysics {

namespace iso = isotach;

/// Unscoped, since they index arrays.
enum species : std::size_t { liquid, ice, rain, snow, vapour };
inline constexpr std::size_t condensate_count = 4, species_count = 5;

/// The entries of the table of crystal habits, which are one kelvin apart.
inline constexpr int habit_count = 81;

/// The model's variables, or their tendencies.
template <class T>
struct state {
    T t, cover;
    std::array<T, species_count> water;
    ISOTACH_MEMBERS(t, cover, water);
};

/// What the rest of the model says of a level.
template <class T>
struct environment {
    T p, omega;
    T shortwave, longwave;                 ///< Radiative heating, K/s
    T mass_flux, updraught_water;          ///< Of convection: kg/m^2/s through the level's floor, and kg/kg
    T detrained_cloud, detrained_snow;     ///< kg/kg/s. Convection hands them over as vapour, in the forcing
    T mixing, droplets, nuclei, variance;  ///< m^2/s, 1/cm^3, and factors on ice nuclei and on in-cloud collisions
    ISOTACH_MEMBERS(p, omega, shortwave, longwave, mass_flux, updraught_water, detrained_cloud, detrained_snow, mixing,
                    droplets, nuclei, variance);
};

/// The inputs on full levels: the state, its tendencies from other schemes, and the environment.
template <class T>
struct inputs {
    state<T> now, forcing;
    environment<T> around;
    ISOTACH_MEMBERS(now, forcing, around);
};

/// The inputs without levels.
template <class T>
struct ground {
    T p, land;
    ISOTACH_MEMBERS(p, land);
};

/// The outputs on full levels. The tendencies are the scheme's own, without the forcing.
template <class T>
struct outputs {
    state<T> tendency;
    T precipitation_cover, droplet_radius, crystal_radius;
    ISOTACH_MEMBERS(tendency, precipitation_cover, droplet_radius, crystal_radius);
};

/// The outputs on half levels, in kg/m^2/s downwards. Budgets are sums over the levels above.
template <class T>
struct fluxes {
    T ice, rain, snow;                       ///< Falling
    T sinking_liquid, sinking_ice;           ///< In the air that sinks round convection
    std::array<T, condensate_count> made;    ///< The budget of all processes
    std::array<T, condensate_count> tidied;  ///< The budget of traces and negative amounts turned to vapour
    T heat;                                  ///< The budget of latent heat, W/m^2
    ISOTACH_MEMBERS(ice, rain, snow, sinking_liquid, sinking_ice, made, tidied, heat);
};

/// What a level hands to the one below.
template <class T>
struct handed_down {
    fluxes<T> flux;
    T cover, sinking_cover, precipitation_cover, cloud_depth;
    ISOTACH_MEMBERS(flux, cover, sinking_cover, precipitation_cover, cloud_depth);
};

}  // namespace examples::microphysics
