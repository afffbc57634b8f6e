// the program does not take this number of inputs
#include "misuse.hpp"

inline constexpr auto program = [](auto u) { return twice(twice(u)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<program>(backend{}, row, iso::into(to), from, 0.5);  // <-
}
