// a table takes an index along each
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto table) {
    return table(i + 1);  // <-
};

void misuse(real_row& to, real_row const& from) {
    iso::run<wrong>(backend{}, row, iso::into(to), iso::lookup(from, i));
}
