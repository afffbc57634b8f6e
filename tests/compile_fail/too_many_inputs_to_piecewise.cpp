// the stencil does not take this number of inputs
#include "misuse.hpp"

inline constexpr auto pieces = iso::piecewise(iso::first(i), twice, iso::elsewhere, twice);
inline constexpr auto wrong = [](auto u) {
    return pieces(u, u);  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
