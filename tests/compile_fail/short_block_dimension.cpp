// with_last_block takes one dimension of the domain, and a range along another
#include "misuse.hpp"

void misuse() {
    iso::with_last_block(row, j, i.range(0, 3));  // <-
}
