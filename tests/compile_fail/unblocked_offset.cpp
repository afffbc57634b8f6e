// no offset, scan or level along the points of an unblocked array
#include "misuse.hpp"

inline constexpr iso::stencil next = [](auto u) { return u(i + 1); };

void misuse(real_row& to, double const* from) {
    auto const blocks = iso::view(from, iso::domain{i.range(0, 4), j.range(0, 3)}, {1, 4});
    iso::run<next>(backend{}, row, iso::into(to), iso::unblocked(blocks, i.range(0, 9), j));  // <-
}
