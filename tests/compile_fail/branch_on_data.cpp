// data cannot steer control flow; use isotach::where
// Also under nvcc.
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    if (u() > 0) return u();  // <-
    return -u();
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
