// a side takes one condition
#include "misuse.hpp"

void misuse(real_row& u) {
    iso::fill_halo(backend{}, row, iso::into(u), iso::periodic(i), iso::even_mirror(iso::lower(i)));  // <-
}
