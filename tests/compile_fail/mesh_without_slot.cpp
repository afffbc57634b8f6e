// a field with a value for each slot is read without one
#include "meshes.hpp"

inline constexpr iso::stencil wrong = [](auto c2e, auto w, auto u) { return w() * iso::sum_over(c2e, u); };

void misuse(cells& to, edges_of_cells const& c2e, double const* w, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, iso::view(w, c2e.bounds(), {3, 1}), u);  // <-
}
