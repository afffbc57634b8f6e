// a seed for each result
#include "misuse.hpp"

void misuse(real_row& to, real_row const& from) {
    iso::run<iso::adjoint<add, 0>>(backend{}, row, iso::into(to), from, from);  // <-
}
