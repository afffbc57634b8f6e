// only programs, reductions and copies on one rank take isotach::unblocked
#include "misuse.hpp"

inline constexpr auto same = iso::column(i, [] ISOTACH_HOST_DEVICE(auto, auto to, auto from) { to[0] = from[0]; });

void misuse(real_row& to, double const* from) {
    auto const blocks = iso::view(from, iso::domain{i.range(0, 4), j.range(0, 2)}, {1, 4});
    iso::run<same>(backend{}, row, iso::into(to), iso::unblocked(blocks, i.range(0, 8), j));  // <-
}
