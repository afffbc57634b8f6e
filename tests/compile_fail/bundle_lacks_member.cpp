// needs all of its members
#include "misuse.hpp"

ISOTACH_BUNDLE(wind, u, v);
inline constexpr iso::stencil wrong = [](auto u) {
    return wind{.u = u()};  // <-
};

void misuse(real_row& a, real_row& b) { iso::run<wrong>(backend{}, row, iso::into(a, b), 1.0); }
