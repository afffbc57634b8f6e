// a program applies at most 1024 operators and functions
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    for (int n = 0; n < 1025; ++n) u = -u;
    return u;
};

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
