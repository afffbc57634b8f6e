// data cannot steer control flow; use isotach::where
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    while (x > 1) x /= 2;  // <-
    return x;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
