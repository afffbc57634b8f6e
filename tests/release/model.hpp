// What the parts of the release test share. Never edit this to follow a break; see README.md.
#pragma once

#include <gtest/gtest.h>

#include <isotach/isotach.hpp>
#include <vector>

namespace release {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

using numbers = std::vector<double>;

inline constexpr iso::naive serial{};
inline constexpr iso::domain four{i.range(0, 4)};

inline constexpr iso::stencil same = [](auto u) { return u(); };
inline constexpr iso::stencil difference = [](auto u) { return u(i + 1) - u(i - 1); };

/// A view along `i` that starts at `lo`.
inline auto line(numbers& values, iso::index lo = 0) {
    return iso::view(values.data(), iso::domain{i.range(lo, lo + std::ssize(values))}, {1}, "line");
}

}  // namespace release
