// the limit of a piece or a level is a plain integer
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) { return iso::at_level(i, iso::cast<int>(u) + 1, u); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
