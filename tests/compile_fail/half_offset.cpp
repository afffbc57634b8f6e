// an offset or a slot is an integer
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return u(i + 1 - 0.5) - u(i - 0.5F);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
