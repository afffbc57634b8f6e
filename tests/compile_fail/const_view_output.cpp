// an output must be writable
#include "misuse.hpp"

void misuse(double const* to, real_row const& from) {
    iso::copy(backend{}, iso::into(iso::view(to, row, {1})), from);  // <-
}
