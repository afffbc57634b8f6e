// The Laplacian on a strip of squares that is stored as a mesh, where its value is known: that of the five-point
// stencil with insulating walls.
#include <cmath>
#include <cstddef>
#include <isotach/mesh/mesh.hpp>
#include <vector>

#include "harness/suite.hpp"

namespace tests::regression::on_squares {

using iso::dims::cell, iso::dims::edge, iso::dims::slot;

inline constexpr iso::stencil gradient = [](auto e2c, auto p) { return p(e2c[1]) - p(e2c[0]); };
inline constexpr iso::stencil divergence = [](auto c2e, auto flux) {
    return iso::sum_over(c2e, iso::tuple(1, -1, 1, -1), flux);
};
inline constexpr auto laplacian = [](auto c2e, auto e2c, auto p) { return divergence(c2e, gradient(e2c, p)); };

/// Cells count along the rows. A cell's edges lead east, west, north and south, or are -1.
struct squares {
    int nx, cells;
    std::vector<int> cells_of, edges_of;

    squares(int columns, int rows) : nx(columns), cells(columns * rows), edges_of(std::size_t(cells) * 4, -1) {
        auto const join = [&](std::size_t from, std::size_t to, int side) {
            edges_of[4 * from + side] = edges_of[4 * to + side + 1] = int(cells_of.size() / 2);
            cells_of.insert(cells_of.end(), {int(from), int(to)});
        };
        for (int c = 0; c < cells; ++c) {
            if (c % nx + 1 < nx) join(c, c + 1, 0);
            if (c + nx < cells) join(c, c + nx, 2);
        }
    }

    auto all_cells() const { return cell.range(0, cells); }
    auto all_edges() const { return edge.range(0, std::ssize(cells_of) / 2); }

    auto c2e(auto const& backend) const {
        auto const entries = iso::view(edges_of.data(), iso::domain{slot.range(0, 4), all_cells()}, {1, 4});
        return iso::make_connectivity<4, iso::incomplete>(backend, entries, all_edges(), {.missing = {-1}});
    }
    auto e2c(auto const& backend) const {
        auto const entries = iso::view(cells_of.data(), iso::domain{slot.range(0, 2), all_edges()}, {1, 2});
        return iso::make_connectivity<2>(backend, entries, all_cells());
    }

    number laplacian_of(formula const& p, int c, int z) const {
        auto const beside = [&](bool exists, int step) { return exists ? p(c + step, z, 0) - p(c, z, 0) : 0; };
        return beside(c % nx > 0, -1) + beside(c % nx + 1 < nx, 1) + beside(c >= nx, -nx) + beside(c + nx < cells, nx);
    }
};

/// This rank holds `written` and then a halo, up to `held` cells. `global` gives a cell's index in the whole mesh.
template <class T>
void expect_laplacian(backend_type const& backend, squares const& mesh, auto const& where, auto const& c2e,
                      auto const& e2c, box written, int held, auto const& global) {
    iso::domain const bounds{cell.range(0, held), k.range(written.y0, written.y1)};
    auto p = iso::make_field<T>(backend, bounds);
    auto out = iso::make_field<T>(backend, bounds);
    formula const given = noise(1);
    elements_along(p, cell, k).fill([&](int c, int z, int) { return c < written.x1 ? given(global(c), z, 0) : NAN; });
    elements_along(out, cell, k).fill(sentinel);
    iso::run<laplacian>(backend, where, iso::into(out), c2e, e2c, p);
    backend.wait();
    auto const expected = [&](int c, int z, int) { return mesh.laplacian_of(given, global(c), z); };
    EXPECT_TRUE(elements_along(out, cell, k).holds(written, expected, rounding<T>));
}

#if REGRESSION_MPI
/// Runs of 13 cells go to the ranks in turn, so that borders are long and ragged, and small meshes leave ranks empty.
template <class T>
void expect_on_ranks(backend_type const& backend, squares const& mesh, int levels) {
    std::vector<int> owners(mesh.cells);
    for (int c = 0; c < mesh.cells; ++c) owners[c] = c / 13 % rank_count();
    auto const c2e = mesh.c2e(iso::naive{});
    auto const e2c = mesh.e2c(iso::naive{});
    auto const parts =
        iso::partition_mesh(MPI_COMM_WORLD, 2, iso::through(c2e, e2c), iso::owned_by(mesh.all_cells(), owners),
                            iso::owned_by(mesh.all_edges(), iso::owners_following(owners, e2c)));
    auto const local_c2e = parts.local(backend, c2e);
    auto const local_e2c = parts.local(backend, e2c);
    expect_laplacian<T>(backend, mesh, parts.part(cell, k.range(0, levels)), local_c2e, local_e2c,
                        {0, int(parts.owned(cell).size()), 0, levels, 0, 1}, int(parts.bounds(cell).size()),
                        [&](int c) { return int(parts.global_index(cell, c)); });
}
#endif

constexpr int sizes[][3] = {{1, 1, 1}, {2, 1, 9}, {7, 5, 3}, {33, 4, 17}, {150, 41, 10}};

PROBLEM(mesh_laplacian);

TYPED_TEST(mesh_laplacian, fields) {
    std::size_t n = 0;
    for (auto const& [nx, ny, levels] : sizes) {
        squares const mesh(nx, ny);
        auto const backend = backend_for(++n);
#if REGRESSION_MPI
        if (rank_count() > 1) {
            expect_on_ranks<TypeParam>(backend, mesh, levels);
            continue;
        }
#endif
        iso::domain const where{mesh.all_cells(), k.range(0, levels)};
        expect_laplacian<TypeParam>(backend, mesh, where, mesh.c2e(backend), mesh.e2c(backend),
                                    {0, mesh.cells, 0, levels, 0, 1}, mesh.cells, [](int c) { return c; });
    }
}

}  // namespace tests::regression::on_squares
