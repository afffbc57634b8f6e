// a hint is for a stage that the program lacks
#include "misuse.hpp"

inline constexpr auto step = [](auto u) { return twice(iso::stage("flux", twice(u))); };

void misuse(real_row& to, real_row const& from) {
    iso::run<step>(iso::hinted(backend{}, iso::stored<"flow">), row, iso::into(to), from);  // <-
}
