// whose members have the same names
#include "misuse.hpp"

ISOTACH_BUNDLE(wind, u, v);
ISOTACH_BUNDLE(turned, v, u);
inline constexpr auto wrong = [](auto u) { return wind{u, twice(u)}; };

void misuse(turned<real_row>& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
