// the program declares no such name
#include "misuse.hpp"

inline constexpr iso::stencil scaled = [](auto u, auto dt) { return dt() * u(); };
inline constexpr auto step = iso::named(iso::reads<"u", "dt">, scaled);

double misuse() {
    return iso::reduce<step>(iso::naive{}, iso::domain{}, iso::op::sum, iso::arg<"u"> = 1.0, iso::arg<"td"> = 2);
}
