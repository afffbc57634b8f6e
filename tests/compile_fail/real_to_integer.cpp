// a real is stored to an integer or a bool only by isotach::cast
// Also under nvcc.
#include "misuse.hpp"

void misuse(real_row const& from) {
    auto to = iso::make_field<int>(backend{}, row);
    iso::run<twice>(backend{}, row, iso::into(to), from);  // <-
}
