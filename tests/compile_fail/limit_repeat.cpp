// repeat<N> needs N <= 256
#include "misuse.hpp"

inline constexpr auto wrong = [](auto u) {
    return iso::repeat<100000>(twice, u);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
