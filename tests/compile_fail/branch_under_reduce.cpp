// data cannot steer control flow; use isotach::where
#include "misuse.hpp"

#include <algorithm>

inline constexpr iso::stencil larger = [](auto a, auto b) {
    return std::max(a(), b());  // <-
};
inline constexpr auto step = [](auto u) { return larger(u, twice(u)); };
inline constexpr auto wrong = [](auto u) { return twice(iso::repeat<3>(step, u)); };

double misuse(real_row const& u) { return iso::reduce<wrong>(backend{}, row, iso::op::sum, u); }
