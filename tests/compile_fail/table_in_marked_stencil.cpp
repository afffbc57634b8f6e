// identifier "weights" is undefined in device code
// Only under nvcc.
#include "misuse.hpp"

inline constexpr double weights[] = {0.25, 0.75};

inline constexpr iso::stencil wrong = [] ISOTACH_HOST_DEVICE(auto u) {
    auto sum = 0 * u();
    for (int n = 0; n < 2; ++n) sum += weights[n] * u();  // <-
    return sum;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
