// Lesson 1: a first stencil, on arrays that you already have.
#include <isotach/isotach.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

// A stencil is the arithmetic of one point. `u()` reads that point, and `u(i + 1)` its neighbour along i.
// Define it at namespace scope, with `auto` parameters and no captures.
constexpr iso::stencil steepness = [](auto u, auto dx) {
    auto along_i = (u(i + 1) - u(i - 1)) / (2 * dx());
    auto along_j = (u(j + 1) - u(j - 1)) / (2 * dx());
    // Data cannot steer an `if`, so `where` chooses. Functions come from `iso`, and not from `std`.
    return iso::where(u() > 0, iso::hypot(along_i, along_j), 0);
};

int main() {
    constexpr int nx = 12, ny = 9;
    constexpr double dx = 0.5;
    std::vector<double> heights, slopes;
    for (int y = 0; y < ny; ++y)
        for (int x = 0; x < nx; ++x) heights.push_back(std::sin(0.7 * x + 0.1 * y * y));
    slopes.assign(heights.size(), -1);

    // A domain is a box of indices. Its ranges are half-open: i runs from 0 to nx - 1.
    iso::domain const all{i.range(0, nx), j.range(0, ny)};
    iso::domain const inner{i.range(1, nx - 1), j.range(1, ny - 1)};

    // A view lends memory to Isotach: a pointer, its indices, a stride for each dimension, and a name for messages.
    auto const height = iso::view(heights.data(), all, {1, nx}, "height");
    auto const slope = iso::view(slopes.data(), all, {1, nx}, "slope");

    // A run takes a backend, the points to write, the outputs, and then the inputs. A number serves as a field.
    iso::naive const backend;
    iso::run<steepness>(backend, inner, iso::into(slope), height, dx);
    backend.wait();

    // The same in plain loops. The run has written its domain and nothing else.
    for (int y = 0; y < ny; ++y) {
        for (int x = 0; x < nx; ++x) {
            int const n = x + nx * y;
            double expected = 0;
            if (x == 0 || x == nx - 1 || y == 0 || y == ny - 1)
                expected = -1;
            else if (heights[n] > 0)
                expected = std::hypot(heights[n + 1] - heights[n - 1], heights[n + nx] - heights[n - nx]) / (2 * dx);
            check_close("a slope", slopes[n], expected);
        }
    }
    std::printf("The slope at i = 1, j = 1 is %g\n", slopes[1 + nx]);
}
