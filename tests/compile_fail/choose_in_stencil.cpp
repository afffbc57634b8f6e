// choose takes a program's fields
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return iso::choose(true, u(), 0);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
