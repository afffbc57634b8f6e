// cannot differentiate a column kernel
#include "misuse.hpp"

inline constexpr auto kernel = iso::column(i, [](auto, auto out, auto u) { out[0] = u[0]; });

void misuse(real_row& to, real_row const& from) {
    iso::run<iso::tangent<kernel, 0>>(backend{}, row, iso::into(to), from, from);  // <-
}
