// read it with u(), not u
// Also under nvcc.
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return iso::max(u(i + 1) - 2 * u, 0);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
