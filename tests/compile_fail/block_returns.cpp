// returns nothing
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    iso::when(x > 1, iso::into(x), [&] { return 2 * x; });  // <-
    return x;
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
