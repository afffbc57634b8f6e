// this neighbour can be missing
#include "meshes.hpp"

inline constexpr iso::stencil wrong = [](auto c2e, auto u) { return u(c2e[0]); };

void misuse(cells& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, u);  // <-
}
