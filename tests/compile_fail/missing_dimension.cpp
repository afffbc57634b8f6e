// a dimension that the run's domain lacks
#include "misuse.hpp"

inline constexpr auto wrong = [](auto) { return twice(iso::position(j)); };

void misuse(double* to, double const* from) { run_on_row<wrong>(to, from); }
