// Lesson 8: physics. Vapour condenses and falls as rain, some of which evaporates again in the drier air below.
#include <isotach/isotach.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::k;
constexpr iso::dimension<"kelvin"> kelvin;

// A bundle is a struct that passes as one argument. The members of `air` can have any types: fields, or their values.
ISOTACH_BUNDLE(air, t, vapour);

// A struct of your own becomes a bundle by listing its members. Water is in g/kg, and all levels have the same mass.
struct constants {
    double warming = 2.5;      // K for each g/kg that condenses
    double evaporation = 0.3;  // The share of a level's deficit that rain makes up
    double tolerance = 1e-12;  // g/kg
    ISOTACH_MEMBERS(warming, evaporation, tolerance);
};

// One scan from the top down. Its state is the rain from above, and `table` has the saturated vapour at each kelvin.
constexpr auto rain_out = iso::scan(iso::backward(k), iso::initial(0.0), [](auto rain, auto old, auto table, auto c) {
    // Newton's method finds the excess that leaves the air just saturated. `into` lists what a block assigns.
    auto excess = iso::zero_like(old.t);
    auto converged = iso::iterate<10>(iso::into(excess), [&] {
        auto t = old.t() + c.warming * excess;
        auto n = iso::cast<int>(t);
        auto slope = table[n + 1] - table[n];
        auto error = old.vapour() - excess - (table[n] + (t - n) * slope);
        excess += error / (1 + c.warming * slope);
        return iso::abs(error) < c.tolerance;  // Each point stops on its own.
    });

    auto t = old.t(), vapour = old.vapour();
    // clang-format off
    iso::when(excess > 0, iso::into(t, vapour, rain), [&] {  // if
        t += c.warming * excess, vapour -= excess, rain += excess;
    }, [&] {                                                 // else
        auto evaporated = iso::min(rain, -c.evaporation * excess);
        t -= c.warming * evaporated, vapour += evaporated, rain -= evaporated;
    });
    // clang-format on
    return iso::tuple(rain, iso::tuple(air{t, vapour}, rain, converged));  // The next state, and this level's results.
});

// What leaves the lowest level lands. That result is the same on all levels, so its output needs no k.
constexpr auto physics = [](auto old, auto table, auto c) {
    auto [next, rain, converged] = rain_out(old, table, c);
    return iso::tuple(next, iso::first_level(k, rain), converged);
};

int main() {
    constexpr int nx = 5, nz = 8, kelvins = 330;
    iso::naive const backend;
    iso::domain const cells{i.range(0, nx), k.range(0, nz)};
    std::vector<double> t(cells.size()), vapour(cells.size()), puddles(nx), saturated(kelvins);
    for (int n = 0; n < kelvins; ++n) saturated[n] = 3.8 * std::exp(0.07 * (n - 273));
    for (int n = 0; n < nx * nz; ++n) {
        t[n] = 295 - 0.7 * n;
        vapour[n] = saturated[static_cast<int>(t[n])] * (1 + 0.4 * std::sin(n * n));
    }
    std::vector<double> const old_t = t, old_vapour = vapour;
    air const now{.t = iso::view(t.data(), cells, {1, nx}), .vapour = iso::view(vapour.data(), cells, {1, nx})};
    auto const ground = iso::view(puddles.data(), iso::domain{i.range(0, nx)}, {1});
    auto const table = iso::view(saturated.data(), iso::domain{kelvin.range(0, kelvins)}, {1});

    // `lookup` lets data choose the index along `kelvin`. A bundle is updated in place as a field is.
    constants const c;
    bool const converged =
        iso::run<physics>(backend, cells, iso::into(now, ground, iso::op::all), now, iso::lookup(table, kelvin), c);
    check("every point converged", converged);

    // The same in plain loops, which find the excess by bisection.
    for (int x = 0; x < nx; ++x) {
        double rain = 0;
        for (int n = x + nx * (nz - 1); n >= 0; n -= nx) {
            double excess = -8;
            for (int halving = 0; halving < 60; ++halving) {
                double const trial = excess + std::ldexp(8, -halving), warmed = old_t[n] + c.warming * trial;
                int const m = static_cast<int>(warmed);
                if (old_vapour[n] - trial > std::lerp(saturated[m], saturated[m + 1], warmed - m)) excess = trial;
            }
            double const condensed = excess > 0 ? excess : std::max(-rain, c.evaporation * excess);
            check_close("t", t[n], old_t[n] + c.warming * condensed);
            check_close("the vapour", vapour[n], old_vapour[n] - condensed);
            rain += condensed;
        }
        check_close("the rain", puddles[x], rain);
        std::printf("Column %d: %g of rain\n", x, puddles[x]);
    }
}
