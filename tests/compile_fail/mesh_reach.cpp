// isotach::reach takes no program that has one
#include "meshes.hpp"

inline constexpr iso::stencil gathered = [](auto c2e, auto u) { return iso::sum_over(c2e, u); };  // <-

bool misuse() { return iso::reach<gathered, 1>.is_read(); }
