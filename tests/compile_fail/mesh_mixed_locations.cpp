// a stencil mixes the mesh's dimensions
#include "meshes.hpp"

inline constexpr iso::stencil wrong = [](auto c2e, auto u) { return iso::sum_over(c2e, u) + u(); };

void misuse(cells& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, u);  // <-
}
