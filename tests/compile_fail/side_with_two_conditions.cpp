// a side takes one condition
#include "misuse.hpp"

void misuse(double* data) {
    iso::domain const row{i.range(0, 8)};
    iso::fill_halo(iso::naive{}, row, iso::into(iso::view(data, row, {1})), iso::periodic(i),
                   iso::even_mirror(iso::lower(i)));
}
