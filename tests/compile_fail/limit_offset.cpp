// a program reads at most 2^20 points away
#include "misuse.hpp"

inline constexpr iso::stencil far = [](auto u) { return u(i + 2000000000); };
inline constexpr auto wrong = [](auto u) { return far(far(u)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
