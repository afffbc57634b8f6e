// Work for sources that are compiled for different instruction sets and linked into one program.
#pragma once

#include <gtest/gtest.h>

#include <isotach/isotach.hpp>

#include <cmath>
#include <vector>

namespace tests::instruction_sets {

template <int Source>
inline constexpr isotach::stencil rounded_up = [](auto u) { return isotach::ceil(u()); };

/// Each source has its own program, but they share the library's functions that do not depend on it.
template <int Source>
void expect_rounded_up() {
    for (int const stride : {1, 2}) {
        for (int length = 1; length < 20; ++length) {
            isotach::domain const row{isotach::dims::i.range(0, length)};
            std::vector<double> from(64);
            std::vector<double> to(64, 99);
            for (int n = 0; n < 64; ++n) from[n] = n - 0.5;
            isotach::run<rounded_up<Source>>(isotach::openmp{}, row,
                                             isotach::into(isotach::view(to.data(), row, {stride})),
                                             isotach::view(from.data(), row, {stride}));
            for (int n = 0; n < 64; ++n) ASSERT_EQ(to[n], n % stride == 0 && n < length * stride ? n : 99);
            ASSERT_TRUE(std::signbit(to[0]));
        }
    }
}

}  // namespace tests::instruction_sets
