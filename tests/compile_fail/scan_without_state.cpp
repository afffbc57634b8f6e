// its body takes the previous state
#include "misuse.hpp"

inline constexpr auto wrong = iso::scan(iso::forward(i), twice, twice);

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
