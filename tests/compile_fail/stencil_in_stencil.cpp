// a stencil cannot call a stencil
// Also under nvcc.
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return u() + twice(u) + twice(u)(i + 1);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
