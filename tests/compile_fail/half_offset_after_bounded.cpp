// an offset or a slot is an integer
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return u(i + iso::bounded<0, 1>(u() > 0) + 0.5);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
