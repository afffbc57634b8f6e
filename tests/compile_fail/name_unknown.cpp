// the program declares no such name
#include "misuse.hpp"

using iso::arg;

inline constexpr auto step = iso::named(iso::reads<"u", "dt">, add);

void misuse() {
    iso::reduce<step>(backend{}, row, iso::op::sum, arg<"u"> = 1.0, arg<"td"> = 2);  // <-
}
