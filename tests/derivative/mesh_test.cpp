// Adjoints on meshes, against plain loops that scatter, in both forms of a transposed sum.
#include <isotach/derivative/steps.hpp>
#include <map>
#include <utility>

#include "mesh/meshes.hpp"

namespace tests::mesh_adjoints {

using namespace meshes;  // NOLINT(google-build-using-namespace)

/// A ring of cells, in which each edge lies on two cells and no more, so that the transposes fit their widths.
template <class Backend>
mesh<Backend> ring(int cells) {
    mesh<Backend> made(cells, 0, cells);
    for (int n = 0; n < cells; ++n) {
        int const next = (n + 1) % cells;
        int* const edges = &made.edges_of.entries[3 * std::size_t(n)];
        edges[n % 3] = missing, edges[(n + 1) % 3] = n, edges[(n + 2) % 3] = next;
        made.cells_of.entries[2 * std::size_t(next) + n % 2] = n;
        made.cells_of.entries[2 * std::size_t(next) + 1 - n % 2] = n % 7 == 3 ? missing : next;
    }
    made.c2e = made.edges_of.template bound<3, iso::incomplete>(Backend{}, cell, edge);
    made.e2c = made.cells_of.template bound<2, iso::incomplete>(Backend{}, edge, cell);
    return made;
}

template <class Order, class Backend>
void check_spread(Backend const& backend, mesh<Backend> const& grid, box points) {
    box const edges = grid.edges_of.reached(points);
    box read = grid.cells_of.reached(edges);
    ++read.y1;
    // Only the run's rows have weights.
    auto const sign = make_on<mesh_first>(backend, cell, span(points.x0, points.x1, 3), noise(1), "sign", slot);
    auto const p = make_on<Order>(backend, cell, read, noise(2));
    auto const seed = make_on<Order>(backend, cell, points, noise(3));
    std::map<std::pair<int, int>, number> by_p, by_sign;
    points.for_each([&](int c, int y, int) {
        grid.edges_of.sum(c, [&](int e, int s) {
            by_sign[{c, s}] += noise(3)(c, y, 0) * plain_jump(grid.cells_of, noise(2))(e, y, 0);
            number const term = noise(3)(c, y, 0) * noise(1)(c, s, 0);
            if (grid.cells_of(e, 0) != missing && grid.cells_of(e, 1) != missing)
                by_p[{grid.cells_of(e, 1), y + 1}] += term, by_p[{grid.cells_of(e, 0), y}] -= term;
            return 0;
        });
    });
    auto gradient = make_on<Order>(backend, cell, span(-1, grid.cells + 1, points.y1 + 2));
    auto weights = make_on<mesh_first>(backend, cell, span(0, grid.cells, 3), sentinel, "weights", slot);
    iso::run<iso::adjoint<spread, 2, 3>>(backend, Order::on(cell, points, k), iso::into(weights, gradient), grid.c2e,
                                         grid.e2c, sign, p, seed);
    backend.wait();
    EXPECT_TRUE(elements_along(gradient, cell, k)
                    .holds(read, [&](int x, int y, int) { return by_p[{x, y}]; }, rounding<double>));
    EXPECT_TRUE(
        elements_along(weights, cell, slot)
            .holds(
                span(points.x0, points.x1, 3), [&](int x, int s, int) { return by_sign[{x, s}]; }, rounding<double>));
}

BACKEND_SUITE(mesh_adjoint);

TYPED_TEST(mesh_adjoint, gathers_through_the_transposes_on_any_range) {
    using order = std::conditional_t<std::is_same_v<TypeParam, iso::naive>, mesh_first, levels_first>;
    int n = 0;
    for (int const cells : {9, 157}) {
        check_spread<order>(varied<TypeParam>(++n), ring<TypeParam>(cells), span(0, cells, 11));
        check_spread<order>(varied<TypeParam>(++n), ring<TypeParam>(cells), span(2, cells - 3, 3));
        check_spread<order>(varied<TypeParam>(++n), mesh<TypeParam>(cells), span(0, cells, 18));
    }
    // These are large enough to have an interior, which only the first may run without masks along the mesh.
    for (box const& points : {span(0, 157, 230), span(2, 154, 230)})
        check_spread<order>(varied<TypeParam>(++n), ring<TypeParam>(157), points);
}

inline constexpr iso::stencil mixed = [](auto ends, auto p) { return p(ends[0]) * p(ends[1]); };

TEST(mesh_adjoint_tests, take_a_point_that_all_rows_name_and_reverse_steps) {
    tuned_backend const backend;
    plain_table star(300, 2, 300, 0, 1);
    for (std::size_t row = 0; row < 300; ++row) star.entries[2 * row] = 7;
    auto const ends = star.bound<2, iso::complete>(backend, cell, cell);
    auto const make = [&] { return make_on<mesh_first>(backend, cell, span(0, 300, 2), noise(1)); };
    std::array state{make(), make()}, gradient{make(), make()};
    auto const step = [&](auto const& on, std::int64_t) {
        iso::run<mixed>(on, state[0].bounds(), iso::into(state[1]), ends, state[0]);
        std::swap(state[0], state[1]);
    };
    auto const seed = [&](std::int64_t n) {
        if (n == 2) iso::copy(backend, iso::into(gradient[0]), 1);
    };
    iso::reverse_steps(backend, {.steps = 2, .memory = 1 << 20}, state, iso::into(gradient), step, seed, ends);
    std::map<std::pair<int, int>, number> expected;
    span(0, 300, 2).for_each([&](int row, int y, int) {
        int const factors[] = {7, star(7, 1), 7, star(star(row, 1), 1)};
        for (int const& own : factors) {
            double product = 1;
            for (int const& other : factors) product *= &other == &own ? 1 : double(noise(1)(other, y, 0));
            expected[{own, y}] += product;
        }
    });
    EXPECT_TRUE(elements_along(gradient[0], cell, k)
                    .holds(span(0, 300, 2), [&](int x, int y, int) { return expected[{x, y}]; }, 1e-12));
}

}  // namespace tests::mesh_adjoints
