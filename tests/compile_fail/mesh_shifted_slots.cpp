// a stage that depends on neighbours or on particular slots is read at a slot
#include "meshes.hpp"

inline constexpr iso::stencil weighted = [](auto c2e, auto w, auto u) { return iso::sum_over(c2e, w, u); };
inline constexpr auto wrong = [](auto c2e, auto u) { return weighted(c2e, total(c2e, u), u); };

void misuse(cells& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, u);  // <-
}
