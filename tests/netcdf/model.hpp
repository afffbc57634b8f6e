// A bundle with every kind of member, and a fixture that has saved it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "netcdf/files.hpp"

namespace tests::files::alone {

inline tuned_backend const backend;
constexpr box cells{0, 5, -2, 2, 1, 4}, faces{0, 6, -2, 2, 1, 4};

template <class T>
using cube = decltype(make<T>(backend, cells));

ISOTACH_BUNDLE(wind, u, v);

/// That of the stored sample, so it never changes.
struct model {
    wind<cube<double>, cube<float>> flow;
    std::vector<cube<double>> tracers;
    cube<bool> land;
    std::array<std::int16_t, 2> counts;
    std::uint64_t seed;
    double k;
    bool is_warm;
    ISOTACH_MEMBERS(flow, tracers, land, counts, seed, k, is_warm);
};

inline number seventh(int x, int y, int z) { return double(ramp(x, y, z)) / 7; }
inline number is_land(int x, int y, int z) { return (x + y + z) % 3 == 0; }
inline number nothing(int, int, int) { return 0; }

inline model model_of(bool is_filled) {
    auto const value = [&](formula const& own) { return is_filled ? own : sentinel; };
    model made{{make(backend, faces, value(seventh), "eastward wind"),
                make<float>(backend, cells.grown(1, 1), value(ramp), "")},
               {},
               make<bool>(backend, cells, is_filled ? is_land : nothing, "land"),
               {},
               0,
               0,
               false};
    made.tracers.push_back(make(backend, cells, value(ramp), "θ"));
    made.tracers.push_back(make(backend, cells, value(seventh), "q"));
    if (is_filled) made.counts = {-32767, 7}, made.seed = ~std::uint64_t{1}, made.k = 0.1, made.is_warm = true;
    return made;
}

inline void expect_model(model const& found, bool is_filled) {
    auto const value = [&](formula const& own) { return is_filled ? own : sentinel; };
    model const expected = model_of(is_filled);
    EXPECT_TRUE(holds(found.flow.u, faces, value(seventh)));
    EXPECT_TRUE(holds(found.flow.v, cells.grown(1, 1), value(ramp)));
    EXPECT_TRUE(holds(found.tracers[0], cells, value(ramp)));
    EXPECT_TRUE(holds(found.tracers[1], cells, value(seventh)));
    EXPECT_TRUE(holds(found.land, cells, is_filled ? is_land : nothing));
    EXPECT_TRUE(found.counts == expected.counts && found.seed == expected.seed && found.k == expected.k &&
                found.is_warm == expected.is_warm);
}

struct saved : testing::Test {
    folder home;
    path file = home.where / "state.nc";
    model state = model_of(false);

    void SetUp() override { iso::save(backend, file, model_of(true)); }

    void expect_refusal(std::vector<std::string> const& words) {
        EXPECT_TRUE(is_refused([&] { iso::load(backend, file, iso::into(state)); }, words));
        EXPECT_TRUE(is_untouched(state.flow.u));
    }
};

}  // namespace tests::files::alone
