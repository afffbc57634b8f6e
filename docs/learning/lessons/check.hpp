// How a lesson checks itself: a wrong result ends the program with a failure.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>

inline void check(char const* claim, bool holds) {
    if (holds) return;
    std::fprintf(stderr, "Wrong: %s\n", claim);
    std::exit(EXIT_FAILURE);
}

/// Allows for rounding. A NaN fails.
inline void check_close(char const* what, double found, double expected) {
    if (std::abs(found - expected) <= 1e-11 * (1 + std::abs(expected))) return;
    std::fprintf(stderr, "Wrong: %s is %.17g, and should be %.17g\n", what, found, expected);
    std::exit(EXIT_FAILURE);
}
