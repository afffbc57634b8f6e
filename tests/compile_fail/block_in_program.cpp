// in a program, use isotach::where or isotach::choose
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    iso::when(u > 1, iso::into(u), [&] { u = twice(u); });  // <-
    return u;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
