// each body follows a piece
#include "misuse.hpp"

inline constexpr auto wrong = iso::piecewise(iso::first(i), twice, twice, iso::elsewhere);  // <-
