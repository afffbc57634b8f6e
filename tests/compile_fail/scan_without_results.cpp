// returns isotach::tuple(state, results)
#include "misuse.hpp"

inline constexpr auto wrong =
    iso::scan(iso::forward(i), iso::initial(0.0), [](auto below, auto u) { return below + u(); });

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
