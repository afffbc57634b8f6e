// Programs that several test files run, with their plain counterparts. Sharing them also shares their compile time.
#pragma once

#include <cmath>

#include "support/fields.hpp"

namespace tests {

inline constexpr iso::stencil identity = [](auto u) { return u(); };
inline constexpr iso::stencil increment = [](auto u) { return u() + 1; };
inline constexpr iso::stencil product = [](auto a, auto b) { return a() * b(); };

/// Reaches one point to all six sides, each with its own weight.
inline constexpr iso::stencil star = [](auto u) {
    return u(i - 1) + 2 * u(i + 1) + 3 * u(j - 1) + 5 * u(j + 1) + 7 * u(k - 1) + 11 * u(k + 1);
};

inline formula star_of(formula const& u) {
    return [u](int x, int y, int z) {
        return u(x - 1, y, z) + 2 * u(x + 1, y, z) + 3 * u(x, y - 1, z) + 5 * u(x, y + 1, z) + 7 * u(x, y, z - 1) +
               11 * u(x, y, z + 1);
    };
}

inline constexpr iso::stencil average = [](auto u) { return (u(i - 1) + u(i + 1) + u(j - 1) + u(j + 1)) / 4; };

inline constexpr auto two_averages = [](auto u) { return average(average(u)); };

/// Too deep to inline, so it needs stored temporaries. It leaves a linear field, such as `ramp`, exactly as it is.
inline constexpr int depth = 8;
inline constexpr auto deep_average = [](auto u) { return iso::repeat<depth>(average, u); };

template <auto d>
inline constexpr auto running_sum =
    iso::scan(iso::forward(d), identity, [](auto below, auto u) { return below + u(); });

/// The sum of `u` from level `lowest` up to a point.
inline formula running_sum_of(formula const& u, int lowest) {
    return [u, lowest](int x, int y, int top) {
        number sum = 0;
        for (int z = lowest; z <= top; ++z) sum += u(x, y, z);
        return sum;
    };
}

/// Whole numbers from 0 to 250, whose sums are exact.
inline formula whole_numbers(unsigned seed) {
    return [values = noise(seed)](int x, int y, int z) { return std::floor(251 * values(x, y, z)); };
}

}  // namespace tests
