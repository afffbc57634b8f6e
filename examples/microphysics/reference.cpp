#include "microphysics/reference.hpp"

#include <math.h>    // NOLINT(modernize-deprecated-headers): plain.h is C
#include <stddef.h>  // NOLINT(modernize-deprecated-headers)

#include <algorithm>
#include <bit>

namespace examples::microphysics {
namespace {

using real = double;
#include "microphysics/plain.h"

}  // namespace

std::vector<double> plain_step(columns const& air, parameters<double> const& c) {
    std::vector<double> result(air.place(NOUT + 1, 0, 0));
    std::vector<double> const habits = habit_table();
    cloud_arrays f{};
    for (int n = 0; n < NIN; ++n) f.in[n] = &air.values[air.place(n, 0, 0)];
    for (int n = 0; n < NOUT; ++n) f.out[n] = &result[air.place(n, 0, 0)];
    f.p_surface = &air.values[air.place(input::p_half, air.levels, 0)];
    f.land = air.land.data();
    f.precipitation = &result[air.place(NOUT, 0, 0)];
    f.habits = habits.data();
    f.length = static_cast<int>(air.count);
    f.levels = static_cast<int>(air.levels);
    f.blocks = 1;
    auto const constants = std::bit_cast<cloud_constants>(c);
    for (int column = 0; column < f.length; ++column) cloud_column(&f, &constants, 0, column);
    return result;
}

std::vector<double> scales_of(std::vector<double> const& expected) {
    struct kind {
        int end;
        double least;
    };
    std::vector<double> scales;
    auto const size = std::ssize(expected) / (NOUT + 1);
    for (auto const [end, least] : {kind{OUT_DA, 1e-5},
                                    {OUT_DQ, 1e-5},
                                    {OUT_COVER, 1e-9},
                                    {OUT_RE_LIQUID, 1},
                                    {OUT_FLUX, 1e-5},
                                    {NOUT - 1, 1e-5},
                                    {NOUT, 10}}) {
        double largest = least;
        std::for_each(expected.begin() + (std::ssize(scales) * size), expected.begin() + (end * size),
                      [&](double x) { largest = std::max(largest, std::abs(x)); });
        scales.resize(static_cast<std::size_t>(end), largest);
    }
    scales.push_back(scales[OUT_FLUX]);
    return scales;
}

}  // namespace examples::microphysics
