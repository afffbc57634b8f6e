// this named argument is missing
#include "misuse.hpp"

using iso::arg;

inline constexpr auto step = iso::named(iso::reads<"u", "dt">, add);

void misuse() {
    iso::reduce<step>(backend{}, row, iso::op::sum, arg<"u"> = 1.0);  // <-
}
