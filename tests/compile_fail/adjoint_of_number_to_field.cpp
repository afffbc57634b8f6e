// with the dimensions of its input
#include "misuse.hpp"

void misuse(real_row& to, real_row const& from) {
    iso::run<iso::adjoint<add, 1>>(backend{}, row, iso::into(to), from, 2.0, from);  // <-
}
