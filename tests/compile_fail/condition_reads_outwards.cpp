// only straight towards the interior
#include "misuse.hpp"

inline constexpr iso::stencil next = [](auto u) { return u(i + 1); };

void misuse(double* data) {
    iso::domain const row{i.range(0, 8)};
    iso::fill_halo(iso::naive{}, row, iso::into(iso::view(data, row, {1})), iso::computed<next>(iso::upper(i)));
}
