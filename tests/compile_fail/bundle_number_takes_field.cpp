// that is a number cannot take a field
#include "misuse.hpp"

ISOTACH_BUNDLE(constants, rate);
inline constexpr iso::stencil rate_of = [](auto c) { return c.rate; };
inline constexpr auto wrong = [](auto u, auto c) { return c.rate = u, rate_of(c); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from, constants{2.0});  // <-
}
