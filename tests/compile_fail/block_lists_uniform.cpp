// so start it from a field
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u, auto dt) {
    auto span = dt();
    iso::when(u() > 1, iso::into(span), [&] { span /= 2; });  // <-
    return span * u();
};

void misuse(real_row& to, real_row const& from) { iso::run<wrong>(backend{}, row, iso::into(to), from, 1.0); }
