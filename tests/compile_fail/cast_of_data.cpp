// convert data with isotach::cast<T>(x)
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    return static_cast<int>(u());  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
