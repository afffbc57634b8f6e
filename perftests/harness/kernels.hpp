// What each kernel computes, in plain loops. A new kernel takes an entry here, and an `enrol` per implementation.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "harness/array.hpp"

namespace perftests {

template <class T>
struct kernel {
    std::string_view name;
    std::size_t inputs = 0;
    int halo = 0;
    int fields_moved = 0;
    /// The result at one point. Written apart from the arithmetic that the implementations share.
    double (*reference)(std::span<array_ref<T> const> inputs, int i, int j, int k) = nullptr;
};

namespace reference {

template <class T>
double add(std::span<array_ref<T> const> in, int i, int j, int k) {
    return static_cast<double>(in[0](i, j, k) + in[1](i, j, k));
}

template <class T>
double copy(std::span<array_ref<T> const> in, int i, int j, int k) {
    return static_cast<double>(in[0](i, j, k));
}

template <class T>
double diffusion(std::span<array_ref<T> const> in, int i, int j, int k) {
    auto const u = [&](int x, int y) { return static_cast<double>(in[0](x, y, k)); };
    auto const lap = [&](int x, int y) { return 4 * u(x, y) - u(x + 1, y) - u(x - 1, y) - u(x, y + 1) - u(x, y - 1); };
    auto const flux = [&](int x, int y, int dx, int dy) {
        double const raw = lap(x + dx, y + dy) - lap(x, y);
        return raw * (u(x + dx, y + dy) - u(x, y)) > 0 ? 0 : raw;
    };
    auto const nu = static_cast<double>(in[1](i, j, k));
    return u(i, j) - nu * (flux(i, j, 1, 0) - flux(i - 1, j, 1, 0) + flux(i, j, 0, 1) - flux(i, j - 1, 0, 1));
}

/// Jiang and Shu's reconstruction in its usual form, at the downwind face of cell `c`.
inline double reconstruct(double a, double b, double c, double d, double e) {
    auto const weight = [](double ideal, double curvature, double slope) {
        double const roughness = 1e-6 + 13.0 / 12 * curvature * curvature + 0.25 * slope * slope;
        return ideal / (roughness * roughness);
    };
    double const w0 = weight(0.1, a - 2 * b + c, a - 4 * b + 3 * c);
    double const w1 = weight(0.6, b - 2 * c + d, b - d);
    double const w2 = weight(0.3, c - 2 * d + e, 3 * c - 4 * d + e);
    double const sum = w0 * (2 * a - 7 * b + 11 * c) + w1 * (-b + 5 * c + 2 * d) + w2 * (2 * c + 5 * d - e);
    return sum / (6 * (w0 + w1 + w2));
}

template <class T>
double weno(std::span<array_ref<T> const> in, int i, int j, int k) {
    auto const flux = [&](array_ref<T> velocities, int x, int y, int dx, int dy) {
        auto const velocity = static_cast<double>(velocities(x, y, k));
        int const upwind = velocity > 0 ? -1 : 0;
        int const step = 2 * -upwind - 1;
        auto const q = [&](int n) {
            int const offset = upwind + n * step;
            return static_cast<double>(in[0](x + offset * dx, y + offset * dy, k));
        };
        return velocity * reconstruct(q(-2), q(-1), q(0), q(1), q(2));
    };
    return flux(in[1], i + 1, j, 1, 0) - flux(in[1], i, j, 1, 0) + flux(in[2], i, j + 1, 0, 1) -
           flux(in[2], i, j, 0, 1);
}

}  // namespace reference

/// `c = a + b`, timed beside every other kernel to give its floor.
template <class T>
inline constexpr kernel<T> floor_kernel{"add", 2, 0, 3, reference::add<T>};

/// Diffusion on a tiny domain, of which only the host's time to enqueue is taken.
template <class T>
inline constexpr kernel<T> launch_kernel{"launch", 2, 2, 3, reference::diffusion<T>};
inline constexpr shape launch_size{32, 8, 2};

template <class T>
inline constexpr std::array kernels{
    kernel<T>{"copy", 1, 0, 2, reference::copy<T>},
    kernel<T>{"diffusion", 2, 2, 3, reference::diffusion<T>},
    kernel<T>{"weno", 3, 3, 4, reference::weno<T>},
};

inline constexpr std::array sizes{shape{512, 512, 80}, shape{499, 371, 61}, shape{128, 128, 80}, shape{1024, 1024, 80}};

}  // namespace perftests
