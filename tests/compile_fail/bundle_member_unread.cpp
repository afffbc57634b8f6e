// read it with u(), not u
#include "misuse.hpp"

ISOTACH_BUNDLE(state, h);
inline constexpr iso::stencil wrong = [](auto s) {
    return 2 * s.h;  // <-
};

void misuse(real_row& to, state<real_row> const& from) { iso::run<wrong>(backend{}, row, iso::into(to), from); }
