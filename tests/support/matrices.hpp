// Products of 2 x 2 integer matrices, which are associative and do not commute.
#pragma once

#include <cstdint>

#include "support/programs.hpp"

namespace tests {

using matrix = iso::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint32_t>;

inline constexpr auto times = [] ISOTACH_HOST_DEVICE(auto left, auto right) {
    auto const [a, b, c, d] = left;
    auto const [e, f, g, h] = right;
    return matrix(a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h);
};

/// Its determinant is -1, so that products never settle at zero.
inline constexpr iso::stencil as_matrix = [](auto n) { return iso::tuple(n(), 1, 1, 0); };

inline constexpr matrix first_factor(2, 3, 5, 7);

inline matrix times_that_of(matrix left, number n) { return times(left, matrix(std::uint32_t(n), 1, 1, 0)); }

}  // namespace tests
