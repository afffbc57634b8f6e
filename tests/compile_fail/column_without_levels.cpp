// body takes the levels
#include "misuse.hpp"

inline constexpr auto copy_lowest = iso::column(i, [] ISOTACH_HOST_DEVICE(auto to, auto from) { to[0] = from[0]; });

void misuse(real_row& to, real_row const& from) {
    iso::run<copy_lowest>(backend{}, row, iso::into(to), from);  // <-
}
