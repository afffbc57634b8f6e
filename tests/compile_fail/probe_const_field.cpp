// a probe needs a writable field
#include "misuse.hpp"

auto misuse(real_row const& seen) {
    return iso::checked(backend{}).probing("flux", seen);  // <-
}
