// a scan, a piece or a level along a dimension
#include "misuse.hpp"

inline constexpr auto wrong = iso::scan(iso::forward(j), twice, [](auto previous, auto u) { return previous + u(); });

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
