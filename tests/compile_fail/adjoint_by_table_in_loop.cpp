// by a look-up table that iterate reads
#include "misuse.hpp"

inline constexpr iso::stencil chasing = [](auto u, auto table) {
    auto x = u();
    auto const ends = iso::iterate<5>(iso::into(x), [&] { return (x = table[iso::cast<int>(x)]) < 0; });
    return iso::where(ends, x, 0);
};

void misuse(real_row& to, real_row const& from) {
    iso::run<iso::adjoint<chasing, 1>>(backend{}, row, iso::into(to), from, iso::lookup(from, i), from);  // <-
}
