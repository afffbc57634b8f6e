// a slot that data decides can be missing
#include "meshes.hpp"

inline constexpr iso::stencil wrong = [](auto c2e, auto u, auto side) { return u(c2e[side()]); };

void misuse(cells& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, u, 1);  // <-
}
