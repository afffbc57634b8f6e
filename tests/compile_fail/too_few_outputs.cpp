// one output for each result
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) { return iso::tuple(u(), -u()); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
