// a connectivity is used on the wrong kind of field
#include "meshes.hpp"

void misuse(cells& to, edges_of_cells const& c2e, cells const& p) {
    iso::run<total>(backend{}, to.bounds(), iso::into(to), c2e, p);  // <-
}
