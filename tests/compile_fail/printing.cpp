// do not print
#include "misuse.hpp"

#include <cstdio>

inline constexpr iso::stencil wrong = [](auto u) {
    std::printf("here\n");  // <-
    return u();
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
