// A solver between stencils on a mesh, which a GPU runs in blocks of columns and a CPU in tiles, against plain loops.
#include <array>
#include <cmath>
#include <cstddef>
#include <isotach/explain/explain.hpp>
#include <string>
#include <vector>

#include "mesh/meshes.hpp"

namespace tests::meshes::solvers {

constexpr int sources = 9;

inline constexpr iso::stencil right_side = [](auto c2e, auto sign, auto flux, auto p, auto q, auto more) {
    auto sum = iso::sum_over(c2e, sign, flux) + p() / q();
    for (int n = 0; n < sources; ++n) sum += (n + 1) * more[n]();
    return sum;
};
inline constexpr auto down =
    iso::scan(iso::forward(k), [](auto d) { return d(); }, [](auto before, auto d) { return d() + before / 2; });
inline constexpr auto up = iso::scan(
    iso::backward(k), [](auto x, auto) { return x(); }, [](auto before, auto x, auto q) { return x() - before / q(); });
inline constexpr auto change = iso::piecewise(
    iso::last(k), [](auto p, auto x, auto) { return p() + x(); }, iso::elsewhere,
    [](auto p, auto x, auto d) { return p() + x(k + 1) - x() + d(); });
inline constexpr auto solve = [](auto c2e, auto sign, auto flux, auto p, auto q, auto more) {
    auto const d = right_side(c2e, sign, flux, p, q, more);
    return change(p, up(down(d), q), d);
};

template <class Order>
void expect_solved(int cells, int levels, double gaps) {
    auto const backend = varied<tuned_backend>(cells);
    mesh<tuned_backend> const grid(cells, gaps);
    // Some numerators are too small for a division without a branch.
    formula const old = [](int c, int y, int) {
        return (c + y) % 29 == 0 ? std::ldexp(1.0L, -1000) : noise(1)(c, y, 0);
    };
    formula const divisor = [](int c, int y, int) { return 2 + noise(2)(c, y, 0); };
    box const all = span(0, cells, levels - 2, -2);
    auto const sign = make_on<mesh_first>(backend, cell, span(0, cells, 3), noise(3), "sign", slot);
    auto const flux = make_on<Order>(backend, edge, span(0, grid.edges, all.y1, all.y0), noise(4));
    auto p = make_on<Order>(backend, cell, all, old);
    auto const q = make_on<Order>(backend, cell, all, divisor);
    std::array<decltype(p), sources> more;
    for (int n = 0; n < sources; ++n) more.at(n) = make_on<Order>(backend, cell, all, noise(5 + n));

    std::string const plan =
        iso::explain<solve>(backend, Order::on(cell, all, k), iso::into(p), grid.c2e, sign, flux, p, q, more).text();
    bool const is_in_blocks = std::is_same_v<Order, levels_first> || !std::is_same_v<tuned_backend, iso::openmp>;
    EXPECT_EQ(plan.find("kernel 4") != std::string::npos, is_in_blocks) << plan;
    iso::run<solve>(backend, Order::on(cell, all, k), iso::into(p), grid.c2e, sign, flux, p, q, more);
    backend.wait();

    table const d(all, [&](int c, int y, int) {
        number sum = plain_outflow(grid.edges_of, noise(3), noise(4))(c, y, 0) + old(c, y, 0) / divisor(c, y, 0);
        for (int n = 0; n < sources; ++n) sum += (n + 1) * noise(5 + n)(c, y, 0);
        return sum;
    });
    std::vector<std::vector<number>> x(cells, std::vector<number>(levels));
    for (int c = 0; c < cells; ++c) {
        for (int n = 0; n < levels; ++n) x[c][n] = d(c, n - 2, 0) + (n > 0 ? x[c][n - 1] / 2 : 0);
        for (int n = levels - 2; n >= 0; --n) x[c][n] -= x[c][n + 1] / divisor(c, n - 2, 0);
    }
    auto const expected = [&](int c, int y, int) {
        return old(c, y, 0) + (y + 1 == all.y1 ? x[c][y + 2] : x[c][y + 3] - x[c][y + 2] + d(c, y, 0));
    };
    EXPECT_TRUE(elements_along(p, cell, k).holds(all, expected, 16 * rounding<double>)) << cells << " x " << levels;
}

/// The longest columns outgrow shared memory. In the last mesh, no cell has a neighbour.
template <class Order>
void expect_all_solved() {
    expect_solved<Order>(1, 1, 0.2);
    expect_solved<Order>(37, 33, 0.2);
    expect_solved<Order>(1003, 81, 0.2);
    expect_solved<Order>(19, 2500, 0.2);
    expect_solved<Order>(300, 7, 1);
}

TEST(column_blocks, solve_in_place_with_the_mesh_first) { expect_all_solved<mesh_first>(); }
TEST(column_blocks, solve_in_place_with_the_levels_first) { expect_all_solved<levels_first>(); }

}  // namespace tests::meshes::solvers
