// a look-up table is no result
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) { return iso::lookup(u, i); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
