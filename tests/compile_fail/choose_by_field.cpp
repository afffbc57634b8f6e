// choose takes a condition on plain numbers
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) { return iso::choose(u > 0, u, twice(u)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
