// a result lies on another of the mesh's dimensions than its output
#include "meshes.hpp"

void misuse(edges& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<total>(backend{}, to.bounds(), iso::into(to), c2e, u);  // <-
}
