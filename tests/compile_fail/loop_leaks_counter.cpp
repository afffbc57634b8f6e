// block_on_line<7>
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) {
    auto x = u();
    int n = 0;
    return iso::iterate<4>(iso::into(x), [&] { return (x += u(i + n++)) > 1; });
};

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), from);  // <-
}
