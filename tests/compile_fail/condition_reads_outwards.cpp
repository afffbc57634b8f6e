// only straight towards the interior
#include "misuse.hpp"

inline constexpr iso::stencil next = [](auto u) { return u(i + 1); };

void misuse(real_row& u) {
    iso::fill_halo(backend{}, row, iso::into(u), iso::computed<next>(iso::upper(i)));  // <-
}
