// a real becomes an integer only by isotach::cast
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto count = iso::cast<int>(u());
    count = u();  // <-
    return count;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
