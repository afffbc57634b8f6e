// A mesh of four cells in a row. Never edit this to follow a break; see README.md.
#pragma once

#include <isotach/mesh/mesh.hpp>

#include "release/model.hpp"

namespace release {

using iso::dims::cell, iso::dims::slot;

inline constexpr iso::domain cells{cell.range(0, 4)};
inline constexpr iso::completeness with_ends = iso::incomplete;
using links = iso::connectivity<iso::host_memory, decltype(cell), decltype(cell), 2, with_ends>;

/// The cells lie in the order 0, 2, 1, 3.
inline links chain() {
    int const entries[] = {0, 3, 3, 4, 1, 2, 2, 0};
    auto const table = iso::view(entries, iso::domain{slot.range(0, 2), cell.range(0, 4)}, {1, 2});
    return iso::make_connectivity<2, with_ends>(serial, table, cell.range(0, 4),
                                                iso::table_format{.base = 1, .missing = {0}});
}

inline auto on_cells(numbers& values) {
    return iso::view(values.data(), iso::domain{cell.range(0, std::ssize(values))}, {1});
}

}  // namespace release
