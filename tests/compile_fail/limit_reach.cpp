// a program reads at most 2^20 points away
#include "misuse.hpp"

inline constexpr iso::stencil half = [](auto u) { return u(i - (1 << 19)); };
inline constexpr iso::stencil one = [](auto u) { return u(i - 1); };
inline constexpr auto wrong = [](auto u) { return one(half(half(u))); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
