// this position lacks one of the field's dimensions
#include "misuse.hpp"

double misuse(real_row const& u) {
    auto const place = iso::reduce(backend{}, row, iso::op::argmax, u);
    return iso::renamed(u, i, j).at(place);  // <-
}
