// What the tests of mdspans and of Kokkos views share. They compare with the other library's own subscripts.
#pragma once

#include <gtest/gtest.h>

#include <isotach/backend/naive/naive.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/interop/mdspan.hpp>
#include <isotach/language/stencil.hpp>
#include <type_traits>

#include "support/refusal.hpp"

namespace tests::adapted {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

template <class View, auto... Dims>
inline constexpr bool has_order =
    std::is_same_v<decltype(std::declval<View>().bounds()), iso::domain<std::remove_const_t<decltype(Dims)>...>>;

/// Whether each point of `view` is the element `at(x, y, z)` that the array's own subscripts give, counted from `lo`.
template <class View, class At>
testing::AssertionResult is_on(View const& view, At const& at, int const (&sizes)[3], int const (&lo)[3] = {0, 0, 0}) {
    auto const bounds = view.bounds();
    if (bounds.lo(i) != lo[0] || bounds.lo(j) != lo[1] || bounds.lo(k) != lo[2] || bounds.size(i) != sizes[0] ||
        bounds.size(j) != sizes[1] || bounds.size(k) != sizes[2])
        return testing::AssertionFailure() << "the bounds differ";
    for (int x = 0; x < sizes[0]; ++x)
        for (int y = 0; y < sizes[1]; ++y)
            for (int z = 0; z < sizes[2]; ++z)
                if (view.origin() + x * view.stride(i) + y * view.stride(j) + z * view.stride(k) != at(x, y, z))
                    return testing::AssertionFailure() << "another element at " << x << ", " << y << ", " << z;
    return testing::AssertionSuccess();
}

inline constexpr iso::stencil slope = [](auto u) { return u(i + 1) - 2 * u(j - 1) + 3 * u(k + 1); };

inline double wavy(int x, int y, int z) { return x * x + 7 * y * y * z + 50 * z + x * y; }

/// `from` has 6 x 5 x 4 elements, and `to` 4 x 3 x 3. A run on their views must give what a loop on them does.
template <class To, class From, class ToElement, class FromElement>
void expect_slope(To const& to, From const& from, ToElement const& to_element, FromElement const& from_element) {
    for (int x = 0; x < 6; ++x)
        for (int y = 0; y < 5; ++y)
            for (int z = 0; z < 4; ++z) *from_element(x, y, z) = wavy(x, y, z);
    iso::domain const cells{i.range(0, 4), j.range(0, 3), k.range(0, 3)};
    iso::run<slope>(iso::naive{}, cells, iso::into(iso::view(to, i, j, k)),
                    iso::view(from, i.range(-1, 5), j.range(-1, 4), k, "u"));
    for (int x = 0; x < 4; ++x)
        for (int y = 0; y < 3; ++y)
            for (int z = 0; z < 3; ++z)
                EXPECT_EQ(*to_element(x, y, z),
                          wavy(x + 2, y + 1, z) - 2 * wavy(x + 1, y, z) + 3 * wavy(x + 1, y + 1, z + 1));
}

}  // namespace tests::adapted
