// data cannot steer control flow
// Also under nvcc.
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    if (u(i + 1) > 0) return u(i + 1);  // <-
    return -u(i + 1);
};

void misuse(real_row& u) { iso::fill_halo(backend{}, row, iso::into(u), iso::computed<wrong>(iso::lower(i))); }
