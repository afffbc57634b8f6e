// so start it from a field
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    double rate = 1;
    iso::when(u() > 1, iso::into(rate), [&] { rate = 2; });  // <-
    return rate * u();
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
