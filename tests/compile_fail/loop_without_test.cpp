// iterate's block returns one
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    return iso::iterate<9>(iso::into(x), [&] { x /= 2; });  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
