// takes one integer for each of the field's dimensions
#include "misuse.hpp"

double misuse(real_row const& u) {
    return u.at(3, 4);  // <-
}
