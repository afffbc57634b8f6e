// lists local variables that hold values
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    iso::when(u() > 1, iso::into(u), [&] {});  // <-
    return u();
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
