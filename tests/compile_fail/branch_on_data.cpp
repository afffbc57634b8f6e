// data cannot steer control flow
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    if (u() > 0) return u();
    return -u();
};

void misuse(double* to, double const* from) { run_on_row<wrong>(to, from); }
