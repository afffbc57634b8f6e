// start it from a field
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto sum = 0.0;
    sum += u();  // <-
    return sum;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
