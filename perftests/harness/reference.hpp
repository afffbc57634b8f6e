// What each kernel computes, in plain loops, written apart from the arithmetic that the implementations share.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "harness/array.hpp"
#include "harness/host.hpp"

namespace perftests::reference {

/// Makes a whole kernel of a function that gives the result at one point.
template <class T, double (*Point)(std::span<array_ref<T> const>, int, int, int)>
void at_each_point(array_ref<T> out, std::span<array_ref<T> const> in, shape size) {
    host::for_each_row(out, size, [&](int j, int k) {
        for (int i = 0; i < size.ni; ++i) out(i, j, k) = static_cast<T>(Point(in, i, j, k));
    });
}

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

/// Periodic in i and j, so the input's halo is not read.
template <class T>
void four_steps(array_ref<T> out, std::span<array_ref<T> const> in, shape size) {
    constexpr double nu = 0.2;
    int const ni = size.ni;
    int const nj = size.nj;
#pragma omp parallel for schedule(static)
    for (int k = 0; k < size.nk; ++k) {
        std::vector<double> levels(2 * static_cast<std::size_t>(ni) * nj);
        array_ref<double> const u{levels.data(), ni, std::ptrdiff_t{ni} * nj};
        auto const each_point = [&](auto const& visit) {
            for (int j = 0; j < nj; ++j) {
                for (int i = 0; i < ni; ++i) visit(i, j);
            }
        };
        each_point([&](int i, int j) { u(i, j, 0) = static_cast<double>(in[0](i, j, k)); });
        for (int const now : {0, 1, 0, 1}) {
            each_point([&](int i, int j) {
                double const along_i = u(i == 0 ? ni - 1 : i - 1, j, now) + u(i == ni - 1 ? 0 : i + 1, j, now);
                double const along_j = u(i, j == 0 ? nj - 1 : j - 1, now) + u(i, j == nj - 1 ? 0 : j + 1, now);
                u(i, j, 1 - now) = (1 - 4 * nu) * u(i, j, now) + nu * (along_i + along_j);
            });
        }
        each_point([&](int i, int j) { out(i, j, k) = static_cast<T>(u(i, j, 0)); });
    }
}

/// The inputs are `u`, `w`, `pos` and `tend`.
template <class T>
void advection(array_ref<T> stage, std::span<array_ref<T> const> in, shape size) {
    constexpr double r = 0.15;
    struct equation {
        double a, b, c, d;
    };
#pragma omp parallel for schedule(static)
    for (int j = 0; j < size.nj; ++j) {
        std::vector<equation> equations(static_cast<std::size_t>(size.nk));
        equation* const rows = equations.data();
        for (int i = 0; i < size.ni; ++i) {
            auto const at = [&](array_ref<T> array, int k, int di = 0) {
                return static_cast<double>(array(i + di, j, k));
            };
            for (int k = 0; k < size.nk; ++k) {
                auto& [a, b, c, d] = rows[k];
                a = c = 0;
                d = r * at(in[2], k) + at(in[3], k) + at(stage, k);
                if (k > 0) {
                    a = -(at(in[1], k) + at(in[1], k, 1)) / 8;
                    d -= a * (at(in[0], k - 1) - at(in[0], k));
                }
                if (k + 1 < size.nk) {
                    c = (at(in[1], k + 1) + at(in[1], k + 1, 1)) / 8;
                    d -= c * (at(in[0], k + 1) - at(in[0], k));
                }
                b = r - a - c;
            }
            for (int k = 1; k < size.nk; ++k) {
                double const factor = rows[k].a / rows[k - 1].b;
                rows[k].b -= factor * rows[k - 1].c;
                rows[k].d -= factor * rows[k - 1].d;
            }
            double x = 0;
            for (int k = size.nk - 1; k >= 0; --k) {
                x = (rows[k].d - rows[k].c * x) / rows[k].b;
                stage(i, j, k) = static_cast<T>(r * (x - at(in[2], k)));
            }
        }
    }
}

template <class T>
void dot(array_ref<T> out, std::span<array_ref<T> const> in, shape size) {
    long double sum = 0;
    for (int k = 0; k < size.nk; ++k) {
        for (int j = 0; j < size.nj; ++j) {
            for (int i = 0; i < size.ni; ++i) sum += static_cast<long double>(in[0](i, j, k)) * in[1](i, j, k);
        }
    }
    out(0, 0, 0) = static_cast<T>(sum);
}

}  // namespace perftests::reference
