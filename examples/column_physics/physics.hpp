// The physics of warm rain, in independent columns. k counts down from the top, and level k lies between the pressures
// p(k) and p(k + 1). Water is in kg per kg of air, and `mass` is the air of a level in kg/m^2.
#pragma once

#include <isotach/isotach.hpp>

#include <cmath>

namespace examples::column_physics {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;
inline constexpr iso::dimension<"species"> species;
inline constexpr iso::dimension<"kelvin"> kelvin;
inline constexpr iso::dimension<"layer"> layer;

enum : int { vapour, cloud, rain, species_count };

inline constexpr double gravity = 9.81;                 // m/s^2
inline constexpr double gas_constant = 287;             // J/(kg K)
inline constexpr double latent_warming = 2.5e6 / 1004;  // K per kg/kg
inline constexpr double cooling_time = 3600;            // s
inline constexpr double conversion_time = 1000;         // s
inline constexpr double cloud_threshold = 5e-4;         // kg/kg
inline constexpr double diffusivity = 20;               // density^2 K, in kg^2/(m^4 s)
inline constexpr double layer_depth = 5000;             // Pa

/// Tetens's formula, in Pa.
inline constexpr iso::stencil saturation_pressure = [](auto t) {
    return 610.78 * iso::exp(17.27 * (t() - 273.15) / (t() - 35.85));
};

/// Cools the air toward `target`, and condenses or evaporates until it is just saturated or has no cloud. Cloud above
/// a threshold then turns into rain.
inline constexpr auto condense = iso::column(
    k, iso::registers<64>,
    [] ISOTACH_HOST_DEVICE(auto levels, auto t, auto q, auto target, auto p, auto table, auto dt) {
        auto const entries = table.indices(kelvin);
        for (int n : levels) {
            auto const water = q.at(k, n);
            double const per_pascal = 0.622 * 2 / (p[n] + p[n + 1]);
            t[n] += (target[n] - t[n]) * dt() / cooling_time;

            // Newton's method on  vapour - condensed = q_sat(t + latent_warming condensed).
            double condensed = 0;
            for (int iteration = 0; iteration < 20; ++iteration) {
                double const warmed = t[n] + latent_warming * condensed;
                int const m = iso::clamp(iso::cast<int>(warmed), entries.lo(), entries.hi() - 2);
                double const slope = per_pascal * (table[m + 1] - table[m]);
                double const excess = water[vapour] - condensed - per_pascal * table[m] - slope * (warmed - m);
                double const next = iso::max(condensed + excess / (1 + latent_warming * slope), -water[cloud]);
                if (std::abs(next - condensed) < 1e-15) break;
                condensed = next;
            }
            t[n] += latent_warming * condensed;
            water[vapour] -= condensed;
            water[cloud] += condensed;

            double const converted = iso::max(water[cloud] - cloud_threshold, 0) * dt() / conversion_time;
            water[cloud] -= converted;
            water[rain] += converted;
        }
    });

/// Upwind fall at Kessler's speed. Each column takes as many sub-steps as keep its Courant numbers within 0.9.
inline constexpr auto fall = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q, auto ground, auto substeps,
                                                                   auto t, auto p, auto mass, auto dt, auto courant) {
    auto const drops = q.at(species, rain);
    double largest = 0;
    for (int n : levels) {
        double const density = (p[n] + p[n + 1]) / (2 * gas_constant * t[n]);
        double const speed = 14.34 * iso::pow(density * drops[n], 0.1346) * std::sqrt(1.15 / density);
        courant[n] = density * speed * dt() / mass[n];
        largest = iso::max(largest, courant[n]);
    }
    substeps() = iso::cast<int>(std::ceil(largest / 0.9));
    for (int step = 0; step < substeps(); ++step) {
        double arriving = 0;
        for (int n : levels) {
            double const leaving = drops[n] * mass[n] * courant[n] / substeps();
            drops[n] += (arriving - leaving) / mass[n];
            arriving = leaving;
        }
        ground() += arriving;
    }
});

/// The air that a step exchanges through the face above a level. None crosses the top or the ground.
inline constexpr auto exchange = iso::piecewise(
    iso::staggered(k), iso::first(k), [](auto, auto) { return 0; }, iso::last(k), [](auto, auto) { return 0; },  //
    iso::elsewhere, [](auto mass, auto dt) { return 2 * diffusivity * dt() / (mass() + mass(k - 1)); });

/// Thomas's algorithm for  mass (x - q) = e (x(k-1) - x) + e(k+1) (x(k+1) - x),  which leaves  x = d + c x(k+1).
inline constexpr auto eliminate =
    iso::scan(iso::forward(k), iso::initial(iso::tuple(0.0, 0.0)), [](auto above, auto q, auto mass, auto e) {
        auto [c, d] = above;
        auto pivot = mass() + e(k + 1) + e() * (1 - c);
        auto row = iso::tuple(e(k + 1) / pivot, (mass() * q() + e() * d) / pivot);
        return iso::tuple(row, row);
    });

inline constexpr auto substitute = iso::scan(
    iso::backward(k), [](auto, auto d) { return d(); }, [](auto below, auto c, auto d) { return d() + c() * below; });

/// A backward Euler step of vertical diffusion.
inline constexpr auto diffuse = [](auto q, auto mass, auto dt) {
    auto [c, d] = eliminate(q, mass, exchange(mass, dt));
    return substitute(c, d);
};

/// Shares each level's water, in kg/m^2, among the layers of constant pressure that the level overlaps.
inline constexpr auto remap = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto layers, auto q, auto p) {
    for (int m : layers.indices(layer)) layers[m] = 0;
    for (int n : levels) {
        double water = 0;
        for (int s : q.indices(species)) water += q.at(species, s)[n];
        for (int m = iso::cast<int>(p[n] / layer_depth); m * layer_depth < p[n + 1]; ++m)
            layers[m] +=
                water * (iso::min(p[n + 1], (m + 1) * layer_depth) - iso::max(p[n], m * layer_depth)) / gravity;
    }
});

}  // namespace examples::column_physics
