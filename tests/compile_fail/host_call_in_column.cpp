// calling a __host__ function("on_host
// Only under nvcc.
#include "misuse.hpp"

double on_host(double x);

inline constexpr auto wrong = iso::column(i, [] ISOTACH_HOST_DEVICE(auto levels, auto to, auto from) {
    for (int n : levels) to[n] = on_host(from[n]);  // <-
});

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
