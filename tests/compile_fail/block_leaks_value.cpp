// block_on_line<8>
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    auto y = u();
    iso::when(x > 1, iso::into(x, y), [&] { x = 1; });
    iso::when(x > 0, iso::into(x), [&] { y = x; });
    return x + y;
};

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
