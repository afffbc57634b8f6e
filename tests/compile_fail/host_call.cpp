// Make helpers generic and constexpr
// Also under nvcc.
#include "misuse.hpp"

#include <cstdlib>

inline constexpr iso::stencil wrong = [](auto u) {
    return std::rand() * u();  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
