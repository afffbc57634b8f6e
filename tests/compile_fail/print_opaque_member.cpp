// each of its members has an operator<<
#include "misuse.hpp"

#include <ostream>

struct opaque {};
ISOTACH_BUNDLE(setup, dt, secret);

void misuse(std::ostream& out, setup<double, opaque> const& given) {
    out << given;  // <-
}
