// too narrow for this value
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto sum = iso::cast<float>(u());
    sum += u();  // <-
    return sum;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
