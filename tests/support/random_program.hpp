// Programs that are wired at random, at compile time. Their values stay small whole numbers, so every plan must give
// the same bits.
#pragma once

#include <isotach/isotach.hpp>

#include <cstdint>

namespace tests::random_programs {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

/// `x` modulo 251. The rounding of the quotient cannot matter, because of the half.
constexpr auto folded(auto x) { return x - 251 * iso::floor((x + 0.5) * (1.0 / 251)); }

inline constexpr iso::stencil pointwise = [](auto a, auto b) { return iso::max(a(), 250 - b()); };
inline constexpr iso::stencil cross = [](auto a, auto b) {
    return folded(a(i + 1) + 2 * a(j - 1) - b(i - 1) + b(j + 1));
};
inline constexpr iso::stencil aside = [](auto a, auto b) { return iso::abs(a(i - 3, j + 2) - b(i + 2)); };
inline constexpr iso::stencil vertical = [](auto a, auto b) { return iso::abs(a(k + 1) - b(k - 1)); };
inline constexpr iso::stencil ignoring = [](auto a, auto) { return a(i + 1); };
inline constexpr iso::stencil uniform = [](auto, auto) { return 7; };
inline constexpr iso::stencil costly = [](auto a, auto b) {
    return folded(a() / 0.5 + a(i + 1) / 0.25 + b(j + 1) / 1);
};
inline constexpr iso::stencil both = [](auto a, auto b) { return iso::tuple(iso::min(a(), b(i - 1)), a(j + 1) > b()); };
inline constexpr iso::stencil pick = [](auto c, auto a, auto b) { return iso::where(c(i + 1), a(), b(j - 1)); };

template <std::uint32_t Seed, int Steps>
inline constexpr auto random_program = [](auto u, auto v) {
    std::uint32_t state = Seed;
    auto const draw = [&](int count) {
        state = state * 1664525U + 1013904223U;
        return static_cast<int>((state >> 16U) % count);
    };
    decltype(u) made[Steps + 2] = {u, v};
    for (int n = 2; n < Steps + 2; ++n) {
        auto const a = made[n - 1 - draw(2)];
        auto const b = made[draw(n)];
        switch (draw(9)) {
            case 0:
                made[n] = pointwise(a, b);
                break;
            case 1:
                made[n] = aside(a, b);
                break;
            case 2:
                made[n] = vertical(a, b);
                break;
            case 3:
                made[n] = ignoring(a, b);
                break;
            case 4:
                made[n] = cross(a, uniform(a, b));
                break;
            case 5:
                made[n] = costly(a, b);
                break;
            case 6:
                made[n] = cross(costly(a, iso::position(j)), b);
                break;
            case 7: {
                auto const [least, greater] = both(a, b);
                made[n] = pick(greater, least, a);
                break;
            }
            default:
                made[n] = cross(a, b);
        }
    }
    return iso::tuple(made[Steps + 1], made[Steps - draw(3)]);
};

}  // namespace tests::random_programs
