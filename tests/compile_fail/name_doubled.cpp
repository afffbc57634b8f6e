// this named argument is given twice
#include "misuse.hpp"

using iso::arg;

inline constexpr auto step = iso::named(iso::reads<"u", "dt">, add);

void misuse() {
    iso::reduce<step>(backend{}, row, iso::op::sum, arg<"u"> = 1.0, arg<"dt"> = 2, arg<"u"> = 3);  // <-
}
