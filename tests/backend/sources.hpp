// Work for two sources that give the same names to different stencils, and are linked into one program. Each defines
// `SOURCE` as its own number first.
#pragma once

#include <gtest/gtest.h>

#include <isotach/isotach.hpp>

#include <cmath>
#include <limits>
#include <vector>

namespace tests::sources {

namespace iso = isotach;
using iso::dims::i;

inline constexpr iso::stencil flux = [](auto u) { return SOURCE * u(i + SOURCE); };
inline constexpr auto total =
    iso::scan(iso::forward(i), [](auto u) { return u(); }, [](auto before, auto u) { return before + SOURCE * u(); });
inline constexpr auto scale = iso::column(i, [](auto levels, auto to, auto from) {
    for (int const n : levels) to[n] = SOURCE * from[n];
});
inline constexpr iso::stencil edge = [](auto u) { return u(i + 1) + SOURCE; };

/// The same in both, but only the reproducible mode takes no sign from a NaN.
inline constexpr iso::stencil with_sign = [](auto u) { return iso::copysign(1, u()); };

static void expect_own_stencils(auto const& backend) {
    std::vector<double> from{10, 20, 30, 40, 50};
    std::vector<double> to(3);
    iso::domain const row{i.range(0, 3)};
    auto const u = iso::view(from.data(), iso::domain{i.range(0, 5)}, {1});
    auto const out = iso::view(to.data(), row, {1});
    iso::run<flux>(backend, row, iso::into(out), u);
    EXPECT_EQ(to[1], SOURCE * from[1 + SOURCE]);
    EXPECT_EQ((iso::reach<flux, 0>.around(row).hi(i)), 3 + SOURCE);
    EXPECT_EQ(iso::reduce<flux>(backend, row, iso::op::max, u), SOURCE * from[2 + SOURCE]);
    iso::run<total>(backend, row, iso::into(out), u);
    EXPECT_EQ(to[2], 10 + SOURCE * 50);
    iso::run<scale>(backend, row, iso::into(out), u);
    EXPECT_EQ(to[1], SOURCE * 20);
    iso::fill_halo(backend, iso::domain{i.range(1, 3)}, iso::into(out), iso::computed<edge>(iso::lower(i)));
    EXPECT_EQ(to[0], SOURCE * 21);

    from[0] = -std::numeric_limits<double>::quiet_NaN();
    iso::run<with_sign>(backend, row, iso::into(out), u);
#ifdef ISOTACH_REPRODUCIBLE
    EXPECT_EQ(to[0], 1);
#else
    EXPECT_EQ(to[0], -1);
#endif
}

}  // namespace tests::sources
