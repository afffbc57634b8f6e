// only fills, exchanges and copies take a list
#include "misuse.hpp"

void misuse(real_row& to, std::vector<real_row> const& from) {
    iso::run<twice>(backend{}, row, iso::into(to), from);  // <-
}
