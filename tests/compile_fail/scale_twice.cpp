// a read at another scale has one factor for each dimension
#include "misuse.hpp"

inline constexpr iso::stencil twofold = [](auto u) {
    return u(2 * i, i / 2);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<twofold>(to, from); }
