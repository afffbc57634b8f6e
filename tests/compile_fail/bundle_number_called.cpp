// this is a value already
#include "misuse.hpp"

ISOTACH_BUNDLE(constants, rate);
inline constexpr iso::stencil wrong = [](auto c) {
    return c.rate();  // <-
};

void misuse(real_row& to) { iso::run<wrong>(backend{}, row, iso::into(to), constants{2.0}); }
