// a connectivity takes no arithmetic
#include "meshes.hpp"

inline constexpr auto wrong = [](auto c2e, auto u) {
    return total(c2e, u) + c2e;  // <-
};

void misuse(cells& to, edges_of_cells const& c2e, edges const& u) {
    iso::run<wrong>(backend{}, to.bounds(), iso::into(to), c2e, u);
}
