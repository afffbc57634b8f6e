// pass variables as arguments
#include "misuse.hpp"

double rate = 2;

inline constexpr iso::stencil wrong = [](auto u) { return rate * u(); };  // <-

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
