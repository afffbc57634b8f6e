// a program reads at most 2^20 points away
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) { return u(i + (iso::index{1} << 32)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
