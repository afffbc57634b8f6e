// choose with isotach::where
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    return u > 0 ? twice(u) : u;  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
