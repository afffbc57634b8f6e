// Lesson 6: an unstructured mesh. Heat flows through the edges between five cells, on a few levels.
//
//     +---+---+---+     Edges: 0 joins the cells 0 and 1,  3 joins 1 and 4,
//     | 0 | 1 | 2 |            1 joins 1 and 2,            4 joins 2 and 4,
//     +---+---+---+            2 joins 0 and 3,            5 joins 3 and 4.
//     | 3 |   4   |
//     +---+-------+
#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>

#include <cmath>
#include <cstdio>
#include <vector>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::cell, iso::dims::edge, iso::dims::k, iso::dims::slot;

// A connectivity is an input like any other. It gives neighbours, which take the place of offsets.
constexpr iso::stencil difference = [](auto e2c, auto t) { return t(e2c[1]) - t(e2c[0]); };

// `sum_over` adds a term for each neighbour that is present, here with a sign for each slot.
constexpr iso::stencil inflow = [](auto c2e, auto sign, auto flux) { return iso::sum_over(c2e, sign, flux); };

// The first stage lies on edges and the second on cells. Mixing them up is a compile error.
constexpr auto heating = [](auto e2c, auto c2e, auto sign, auto t) { return inflow(c2e, sign, difference(e2c, t)); };

int main() {
    constexpr int cells = 5, edges = 6, nz = 3;
    int const cells_of_edge[edges][2] = {{0, 1}, {1, 2}, {0, 3}, {1, 4}, {2, 4}, {3, 4}};
    int const edges_of_cell[cells][3] = {{0, 2, -1}, {0, 1, 3}, {1, 4, -1}, {2, 5, -1}, {3, 4, 5}};
    double const signs[cells][3] = {{1, 1, 0}, {-1, 1, 1}, {-1, 1, 0}, {-1, 1, 0}, {-1, -1, -1}};
    iso::domain const edge_slots{slot.range(0, 2), edge.range(0, edges)};
    iso::domain const cell_slots{slot.range(0, 3), cell.range(0, cells)};

    // Binding a table checks every entry, and copies it to the backend. A Fortran table would add `.base = 1`.
    iso::naive const backend;
    auto const e2c_table = iso::view(&cells_of_edge[0][0], edge_slots, {1, 2}, "cells_of_edge");
    auto const c2e_table = iso::view(&edges_of_cell[0][0], cell_slots, {1, 3}, "edges_of_cell");
    auto const e2c = iso::make_connectivity<2>(backend, e2c_table, cell.range(0, cells));
    auto const c2e =
        iso::make_connectivity<3, iso::incomplete>(backend, c2e_table, edge.range(0, edges), {.missing = {-1}});

    // Fields and runs are as on a grid. With the levels first, a CPU works on several at once.
    iso::domain const columns{k.range(0, nz), cell.range(0, cells)};
    std::vector<double> t(columns.size()), found(t.size()), expected(t.size());
    for (int n = 0; n < columns.size(); ++n) t[n] = std::sin(n * n);
    iso::run<heating>(backend, columns, iso::into(iso::view(found.data(), columns, {1, nz})), e2c, c2e,
                      iso::view(&signs[0][0], cell_slots, {1, 3}), iso::view(t.data(), columns, {1, nz}));

    // A plain loop scatters from the edges. A stencil writes only its own point, so it gathers at the cells.
    for (auto const [from, to] : cells_of_edge) {
        for (int z = 0; z < nz; ++z) {
            double const flux = t[z + nz * to] - t[z + nz * from];
            expected[z + nz * from] += flux;
            expected[z + nz * to] -= flux;
        }
    }
    for (int n = 0; n < columns.size(); ++n) check_close("the heating", found[n], expected[n]);
    std::printf("Cell 0 gains %g on level 0\n", found[0]);
}
