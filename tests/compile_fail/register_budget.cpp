// a register budget is from 64 to 255
#include "misuse.hpp"

inline constexpr auto wrong = iso::column(i, iso::registers<16>, [](auto, auto) {});  // <-
