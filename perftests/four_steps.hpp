// What every implementation of "four steps" shares: the coefficient, and for twins and peers the arithmetic and the
// fill.
#pragma once

#include "diffusion.hpp"
#include "harness/array.hpp"

namespace perftests {

inline constexpr int step_count = 4;
inline constexpr double diffusivity = 0.2;

template <class T, class Value>
constexpr Value diffused(Value centre, Value east, Value west, Value north, Value south) {
    return centre - static_cast<T>(diffusivity) * five_point(centre, east, west, north, south);
}

/// Fills the halo periodically in i and j. Each device's twin defines it.
template <class T>
void wrap(array_ref<T> array, shape size);

}  // namespace perftests
