// only a program takes isotach::lookup
#include "misuse.hpp"

void misuse(real_row& to, real_row const& from) {
    iso::copy(backend{}, iso::into(to), iso::lookup(from, i));  // <-
}
