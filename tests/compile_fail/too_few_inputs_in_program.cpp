// the stencil does not take this number of inputs
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    return twice(add(twice(u)));  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
