// on data, use isotach::exp for std::exp
// Also under nvcc.
#include "misuse.hpp"

#include <cmath>

inline constexpr iso::stencil wrong = [](auto u) {
    return std::exp(u());  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
