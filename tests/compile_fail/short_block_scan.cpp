// with_last_block takes no dimension of a scan
#include "misuse.hpp"

inline constexpr auto summed =
    iso::scan(iso::forward(i), iso::initial(0.0), [](auto sum, auto u) { return iso::tuple(sum + u(), sum); });

void misuse() {
    iso::domain const cells{i.range(0, 8), j.range(0, 2)};
    auto u = iso::make_field<double>(backend{}, cells);
    iso::run<summed>(backend{}, iso::with_last_block(cells, j, i.range(0, 3)), iso::into(u), u);  // <-
}
