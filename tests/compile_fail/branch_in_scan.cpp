// data cannot steer control flow; use isotach::where
#include "misuse.hpp"

inline constexpr auto wrong = iso::scan(iso::forward(i), twice, [](auto previous, auto u) {
    return previous > u() ? previous : u();  // <-
});

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
