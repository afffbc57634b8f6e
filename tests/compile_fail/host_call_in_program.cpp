// must run at compile time
#include "misuse.hpp"

#include <cstdlib>

inline constexpr auto wrong = [](auto u) {
    return add(u, std::rand());  // <-
};

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
