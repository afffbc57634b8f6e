// these bundles or arrays do not match
#include "misuse.hpp"

ISOTACH_BUNDLE(wind, u, v);
ISOTACH_BUNDLE(turned, v, u);
inline constexpr auto wrong = [](auto u) {
    return (wind{u, u} + turned{u, u}).u;  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
