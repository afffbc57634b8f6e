// Lesson 3: a time loop, with boundaries and reductions. Heat spreads in a channel between insulating walls.
#include <isotach/isotach.hpp>

#include <cmath>
#include <cstdio>
#include <numbers>
#include <utility>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

constexpr auto wave = [](auto kx, auto ky) {
    return 280 + 10 * iso::cos(kx * (iso::position(i) - 5)) * iso::cos(ky * (iso::position(j) + 0.5));
};
constexpr iso::stencil diffuse = [](auto t, auto nu) {
    return t() + nu() * (t(i + 1) + t(i - 1) + t(j + 1) + t(j - 1) - 4 * t());
};

int main() {
    constexpr int nx = 25, ny = 12, steps = 50;
    constexpr double nu = 0.2, kx = 2 * std::numbers::pi / nx, ky = std::numbers::pi / ny;
    iso::naive const backend;
    iso::domain const cells{i.range(0, nx), j.range(0, ny)};

    // A step reads neighbours, so it needs a second field to write. Both have a halo, since they change places.
    auto t = iso::make_field<double>(backend, cells.grown(1, i, j), "t");
    auto next = iso::make_field<double>(backend, t.bounds(), "next");
    iso::run<wave>(backend, cells, iso::into(t), kx, ky);

    for (int step = 0; step < steps; ++step) {
        // Fills the points of `t` that lie outside `cells`. Nothing does so for you: a stale halo is not an error.
        iso::fill_halo(backend, cells, iso::into(t), iso::periodic(i), iso::zero_gradient(j));
        iso::run<diffuse>(backend, cells, iso::into(next), t, nu);
        std::swap(t, next);  // Swaps pointers, and copies nothing.
    }

    // A reduction combines a program's results, and waits for the answer. A tuple of operations takes one pass.
    auto const [heat, warmest, place] =
        iso::reduce(backend, cells, iso::tuple(iso::op::exact_sum, iso::op::max, iso::op::argmax), t);
    std::printf("The warmest cell has %g K, at i = %d, j = %d\n", warmest, int(place[i]), int(place[j]));

    // The walls keep the heat in. The wave keeps its shape, and shrinks by a known factor in each step.
    double const factor = 1 - nu * (4 - 2 * std::cos(kx) - 2 * std::cos(ky));
    check_close("the heat", heat, 280.0 * nx * ny);
    check_close("the maximum", warmest, 280 + 10 * std::pow(factor, steps) * std::cos(ky / 2));
    check("the crest stays in place", place[i] == 5 && place[j] == 0);
}
