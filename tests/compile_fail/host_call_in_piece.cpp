// Make helpers generic and constexpr
#include "misuse.hpp"

template <class T>
T square(T x) {
    return x * x;
}

inline constexpr auto wrong = iso::piecewise(iso::first(i), twice, iso::elsewhere, [](auto u) {
    return square(u());  // <-
});

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
