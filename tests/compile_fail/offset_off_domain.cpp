// along a dimension that the domain lacks
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) { return u(j + 1) - u(); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
