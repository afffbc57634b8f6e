// The stencil that the tests export. `smoothed` in checks.f90 is its loop.
#pragma once

#include <isotach/interop/fortran.hpp>
#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

/// No two directions weigh the same, and whole numbers give exact results.
inline constexpr iso::stencil smooth = [](auto u, auto nu) {
    return u() + nu() * (u(i + 1) + 2 * u(i - 1) + 3 * u(j + 1) + 5 * u(j - 1));
};
inline constexpr iso::stencil itself = [](auto u) { return u(); };
