// the stencil does not take this number of inputs
// Also under nvcc.
#include "misuse.hpp"

void misuse(real_row& to, real_row const& from) {
    iso::run<add>(backend{}, row, iso::into(to), from);  // <-
}
