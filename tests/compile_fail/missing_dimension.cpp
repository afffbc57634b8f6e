// a dimension that the run's domain lacks
#include "misuse.hpp"

inline constexpr auto wrong = [](auto) { return twice(iso::position(j)); };

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
