// not in the backend's memory space; make the field with this backend
// Also under nvcc.
#include "misuse.hpp"

void misuse(real_row& to, double const* from) {
    iso::run<twice>(backend{}, row, iso::into(to), iso::view<other_memory>(from, row, {1}));  // <-
}
