// a program has at most 256 stages; split it
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) { return twice(iso::repeat<256>(twice, u)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
