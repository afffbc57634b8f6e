// assigns a variable that its into(...) does not list
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    double rate = 1;
    iso::when(x > 1, iso::into(x), [&] { x = 1, rate = 2; });
    iso::when(x < 0, iso::into(x), [&] { x *= rate; });
    return x;
};

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
