// Lesson 2: programs of several stages, how far they reach, and fields with halos.
#include <isotach/isotach.hpp>

#include <cstdio>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

// One stencil for any dimension `d`.
template <auto d>
constexpr iso::stencil ahead = [](auto u) { return u(d + 1) - u(); };

constexpr iso::stencil divergence = [](auto fx, auto fy) { return fx() - fx(i - 1) + fy() - fy(j - 1); };

// A program is a function that applies stencils, arithmetic or other programs to whole fields.
// You declare no temporaries: the library decides whether each result is stored or computed again.
constexpr auto laplacian = [](auto u) { return divergence(ahead<i>(u), ahead<j>(u)); };
constexpr auto biharmonic = [](auto u) { return laplacian(laplacian(u)); };

// An input's reach is the box of offsets at which it is read, through all stages. The compiler knows it.
constexpr auto reach_of_u = iso::reach<biharmonic, 0>;
static_assert(reach_of_u.lo(i) == -2 && reach_of_u.hi(i) == 2);

// The biharmonic operator turns this into 120 x + 8, on the grid as in calculus.
constexpr auto polynomial = [](auto x, auto y) { return x * x * (x * x * x + y * y); };

int main() {
    constexpr int nx = 10, ny = 7;
    iso::naive const backend;
    iso::domain const cells{i.range(0, nx), j.range(0, ny)};

    // A field owns its memory, which starts as NaN. A halo is only a larger domain: here i starts at -2.
    auto u = iso::make_field<double>(backend, reach_of_u.around(cells), "u");
    check("u has a halo of two", u.bounds() == cells.grown(2, i, j));

    // A position is a field of indices. This run is on all of u's bounds, so it fills the halo too.
    iso::run<polynomial>(backend, u.bounds(), iso::into(u), iso::position(i), iso::position(j));

    std::vector<double> values(cells.size());
    auto const result = iso::view(values.data(), cells, {1, nx}, "result");
    iso::run<biharmonic>(backend, cells, iso::into(result), u);
    for (int y = 0; y < ny; ++y)
        for (int x = 0; x < nx; ++x) check_close("the result", values[x + nx * y], 120 * x + 8);

    // A run that has no right answer is refused before it writes anything. Read the two messages.
    int refusals = 0;
    try {
        iso::run<biharmonic>(backend, cells, iso::into(result), iso::view(u, cells.grown(1, i, j)));  // A thin halo.
    } catch (iso::error const& refusal) {
        std::puts(refusal.what());
        ++refusals;
    }
    try {
        iso::run<biharmonic>(backend, cells, iso::into(u), u);  // It would overwrite neighbours that it still needs.
    } catch (iso::error const& refusal) {
        std::puts(refusal.what());
        ++refusals;
    }
    check("both runs are refused", refusals == 2);
}
