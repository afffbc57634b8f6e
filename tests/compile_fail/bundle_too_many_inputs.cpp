// does not take this number of inputs
#include "misuse.hpp"

ISOTACH_BUNDLE(wind, u, v);

void misuse(real_row& to, wind<real_row> const& from) {
    iso::run<add>(backend{}, row, iso::into(to), from);  // <-
}
