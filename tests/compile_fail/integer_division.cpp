// dividing plain integer arguments
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u, auto dt, auto dx) {
    return dt() / (2 * dx()) * u();  // <-
};

void misuse(real_row& to, real_row const& from) { iso::run<wrong>(backend{}, row, iso::into(to), from, 60, 1000); }
