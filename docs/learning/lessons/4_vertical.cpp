// Lesson 4: pieces, scans and column kernels. Moisture mixes implicitly in the vertical, and then rains out.
#include <isotach/isotach.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i, iso::dims::k;

// A piecewise stencil has a body for each range of levels. This one lies on the faces, and shuts both ends.
constexpr auto shut_ends = iso::piecewise(
    iso::staggered(k), iso::first(k), [](auto) { return 0; }, iso::last(k), [](auto) { return 0; },  //
    iso::elsewhere, [](auto nu) { return nu(); });

// Backward Euler is  x - q = nu (x(k-1) - x) + nu(k+1) (x(k+1) - x),  which elimination turns into  x = d + c x(k+1).
// A scan carries a state from level to level. Its body gets the state before, and returns the next one and a result.
constexpr auto eliminate =
    iso::scan(iso::forward(k), iso::initial(iso::tuple(0.0, 0.0)), [](auto below, auto q, auto nu) {
        auto [c, d] = below;
        auto pivot = 1 + nu(k + 1) + nu() * (1 - c);
        auto row = iso::tuple(nu(k + 1) / pivot, (q() + nu() * d) / pivot);
        return iso::tuple(row, row);
    });

// A scan can also start from a body for its first level. Its result is then its state.
constexpr auto substitute = iso::scan(
    iso::backward(k), [](auto, auto d) { return d(); }, [](auto above, auto c, auto d) { return d() + c() * above; });

// Pieces and scans are stages like any others.
constexpr auto mix = [](auto q, auto nu) {
    auto [c, d] = eliminate(q, shut_ends(nu));
    return substitute(c, d);
};

// A column kernel is ordinary C++ on one column, for physics whose loops and branches depend on the data.
// It gets the levels, then its outputs, which it updates in place, and then its inputs.
constexpr auto rain_out = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q, auto rain, auto limit) {
    for (int n : levels.reversed()) {
        if (q[n] <= limit()) continue;
        rain() += q[n] - limit();
        q[n] = limit();
    }
});

int main() {
    constexpr int nx = 5, nz = 8;
    constexpr double limit = 1.2;
    iso::naive const backend;
    iso::domain const cells{i.range(0, nx), k.range(0, nz)};
    std::vector<double> moisture(cells.size()), puddles(nx), mixing(nz);
    for (int n = 0; n < nx * nz; ++n) moisture[n] = 1 + std::sin(0.4 * n);
    for (int z = 1; z < nz; ++z) mixing[z] = 1.0 / z;
    auto const q = iso::view(moisture.data(), cells, {1, nx}, "q");
    auto const rain = iso::view(puddles.data(), iso::domain{i.range(0, nx)}, {1}, "rain");

    // A field is constant along a dimension that it lacks, so this profile serves all columns. It lies on the faces
    // below the cells. A piece reads only where it applies, so the faces 0 and nz need not exist.
    auto const nu = iso::view(&mixing[1], iso::domain{k.range(1, nz)}, {1}, "nu");

    // In place: an output may be an input that is read at offset zero alone.
    std::vector<double> const before = moisture;
    iso::run<mix>(backend, cells, iso::into(q), q, nu);
    std::vector<double> const mixed = moisture;
    iso::run<rain_out>(backend, cells, iso::into(q, rain), limit);

    for (int x = 0; x < nx; ++x) {
        double excess = 0;
        for (int z = 0; z < nz; ++z) {
            int const n = x + nx * z;
            double const from_below = z > 0 ? mixing[z] * (mixed[n - nx] - mixed[n]) : 0;
            double const from_above = z < nz - 1 ? mixing[z + 1] * (mixed[n + nx] - mixed[n]) : 0;
            check_close("the implicit step", mixed[n], before[n] + from_below + from_above);
            check_close("the moisture that is left", moisture[n], std::min(mixed[n], limit));
            excess += mixed[n] - moisture[n];
        }
        check_close("the rain", puddles[x], excess);
        std::printf("Column %d: %g of rain\n", x, puddles[x]);
    }
}
