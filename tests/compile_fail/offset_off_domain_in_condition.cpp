// along a dimension that the domain lacks
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto, auto given) { return given(j + 1); };

void misuse(real_row& to, real_row const& from) {
    iso::fill_halo(backend{}, row, iso::into(to), iso::computed<wrong>(i, from));  // <-
}
