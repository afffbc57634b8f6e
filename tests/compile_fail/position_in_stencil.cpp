// a position is a field
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return u() + iso::position(i);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
