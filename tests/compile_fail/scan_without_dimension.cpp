// a scan, a piece or a level along a dimension
#include "misuse.hpp"

inline constexpr auto wrong = iso::scan(iso::forward(j), twice, [](auto previous, auto u) { return previous + u(); });

void misuse(double* to, double const* from) { run_on_row<wrong>(to, from); }
