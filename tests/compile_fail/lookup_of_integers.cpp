// a look-up table is a field of reals
#include "misuse.hpp"

void misuse(int const* entries) {
    iso::lookup(iso::view(entries, row, {1}), i);  // <-
}
