// must be linear in its field
#include "misuse.hpp"

inline constexpr iso::stencil squared_inside = [](auto u) { return u(i + 1) * u(i + 1); };

void misuse(real_row& gradient) {
    iso::adjoint_fill_halo(backend{}, row, iso::into(gradient), iso::computed<squared_inside>(iso::lower(i)));  // <-
}
