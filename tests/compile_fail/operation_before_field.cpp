// operations come after all fields
#include "misuse.hpp"

inline constexpr auto pair = [](auto u) { return iso::tuple(u, u * u); };

void misuse(real_row& to, real_row const& from) {
    iso::run<pair>(backend{}, row, iso::into(iso::op::sum, to), from);  // <-
}
