// Saturation over liquid, ice and their mix, and the temperatures that condensation and evaporation lead to.
#pragma once

#include "microphysics/variables.hpp"

#include <isotach/isotach.hpp>

namespace examples::microphysics {

/// The vapour pressure at saturation, and the derivative of its logarithm by the temperature.
template <class T>
struct vapour_pressure {
    T e, slope;
};

template <class T>
ISOTACH_HOST_DEVICE constexpr vapour_pressure<T> tetens(T t, auto a, auto b, auto const& c) {
    return {c.e_melt * iso::exp(a * (t - c.t_melt) / (t - b)), a * (c.t_melt - b) / iso::pow(t - b, 2)};
}

ISOTACH_HOST_DEVICE constexpr auto humidity(auto e, auto p, auto const& c) {
    auto const share = iso::min(e / p, c.most_vapour);
    return c.epsilon * share / (1 - (1 - c.epsilon) * share);
}

/// The warming by a unit of vapour that turns into the species `s`.
ISOTACH_HOST_DEVICE constexpr auto warming(std::size_t s, auto const& c) {
    return (s == liquid || s == rain ? c.l_vaporisation : c.l_sublimation) / c.cp;
}

template <class T>
struct saturation {
    T e_liquid, e_ice;
    T liquid_share;  ///< Of mixed cloud
    T q, slope;      ///< The humidity over that mix, and its derivative by the temperature
    T warming;       ///< By a unit that condenses into it
};

template <class T>
ISOTACH_HOST_DEVICE constexpr saturation<T> saturation_at(T t, T p, auto const& c) {
    auto const wet = tetens(t, c.liquid_a, c.liquid_b, c);
    auto const icy = tetens(t, c.ice_a, c.ice_b, c);
    T const share = iso::pow((iso::clamp(t, c.t_all_ice, c.t_melt) - c.t_all_ice) / (c.t_melt - c.t_all_ice), 2);
    T const q = humidity(share * wet.e + (1 - share) * icy.e, p, c);
    return {.e_liquid = wet.e,
            .e_ice = icy.e,
            .liquid_share = share,
            .q = q,
            .slope = q * (share * wet.slope + (1 - share) * icy.slope),
            .warming = (share * c.l_vaporisation + (1 - share) * c.l_sublimation) / c.cp};
}

/// How the humidity `q` of saturated air changes once it has come to the temperature `t`: two steps of Newton's method.
template <class T>
ISOTACH_HOST_DEVICE constexpr T change_of_saturation(T t, T q, T p, auto const& c) {
    T change = iso::zero_like(t);
    for (int step = 0; step < 2; ++step) {
        auto const s = saturation_at(t, p, c);
        T const condensed = (q + change - s.q) / (1 + s.warming * s.slope);
        t += s.warming * condensed;
        change -= condensed;
    }
    return change;
}

/// How far air cools if ice sublimates into it until it is saturated, or 0 if the iteration fails.
template <class T>
ISOTACH_HOST_DEVICE constexpr T ice_bulb_depression(T t, T q, T p, auto const& c) {
    T depression = iso::zero_like(t);
    auto const converged = iso::iterate<12>(iso::into(depression), [&] {
        auto const icy = tetens<T>(t - depression, c.ice_a, c.ice_b, c);
        T const saturated = humidity(icy.e, p, c);
        T const step = (warming(ice, c) * (saturated - q) - depression) / (1 + warming(ice, c) * saturated * icy.slope);
        depression += step;
        return iso::abs(step) < c.bulb_tolerance;
    });
    return iso::where(converged, depression, 0);
}

}  // namespace examples::microphysics
