// an output must be writable
// Also under nvcc.
#include "misuse.hpp"

void misuse(real_row const& to, real_row const& from) {
    iso::run<twice>(backend{}, row, iso::into(to), from);  // <-
}
