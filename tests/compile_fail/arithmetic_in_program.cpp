// a program only applies stencils
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    return twice(0.5 * u);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
