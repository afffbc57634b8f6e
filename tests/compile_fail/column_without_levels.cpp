// body takes the levels
#include "misuse.hpp"

inline constexpr auto copy_lowest = iso::column(i, [] ISOTACH_HOST_DEVICE(auto to, auto from) { to[0] = from[0]; });

void misuse(double* to, double const* from) { run_on_row<copy_lowest>(to, from); }
