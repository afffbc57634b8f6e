// use isotach::where, isotach::min or isotach::max
// Also under nvcc.
#include "misuse.hpp"

#include <algorithm>

inline constexpr iso::stencil wrong = [](auto u) {
    return std::max(u(), u(i + 1));  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
