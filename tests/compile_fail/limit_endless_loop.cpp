// a program has at most 256 stages
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    for (int n = 0; n < 1000000; ++n) u = twice(u);  // <-
    return u;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
