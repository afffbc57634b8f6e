// The library's two tests on a mesh program with most of what an adjoint can meet there. Random programs take the same
// to the other backends.
#include <isotach/derivative/checks.hpp>

#include "mesh/meshes.hpp"

namespace tests::weight_adjoints {

using namespace meshes;  // NOLINT(google-build-using-namespace)

inline constexpr iso::stencil doubled = [](auto w, auto area) { return 2 * w() * area(); };
inline constexpr iso::stencil around = [](auto c2e, auto ends, auto w, auto p, auto u, auto rate) {
    return iso::sum_over(c2e, w, [&](auto e) { return iso::sin(u(e) * p(ends(e)[1])) - rate() * p(); });
};
inline constexpr iso::stencil upwind = [](auto ends, auto p, auto u) {
    return u() * iso::if_present(ends[iso::cast<int>(u() < 0)], p);
};
inline constexpr auto on_both = [](auto c2e, auto ends, auto w, auto area, auto p, auto u, auto rate) {
    return iso::tuple(around(c2e, ends, doubled(w, area), p, u, rate), upwind(ends, p, u));
};

TEST(weight_adjoints, pass_for_chains_computed_weights_and_results_on_two_dimensions) {
    iso::naive const backend;
    mesh<iso::naive> const grid(45);
    auto const w = make_on<mesh_first>(backend, cell, span(0, 45, 3), noise(1), "w", slot);
    auto area = iso::make_field<double>(backend, iso::domain{cell.range(0, 45)});
    elements_along(area, cell).fill(noise(2));
    auto const p = make_on<mesh_first>(backend, cell, span(0, 45, 4), noise(3));
    auto const u = make_on<mesh_first>(backend, edge, span(0, grid.edges, 4), noise(4));
    auto on_cells = make_on<mesh_first>(backend, cell, span(3, 40, 4));
    auto on_edges = make_on<mesh_first>(backend, edge, span(1, 60, 4));
    auto const found = iso::check_derivatives<on_both, 2, 3, 4, 5, 6>(
        backend, on_cells.bounds(), iso::into(on_cells, iso::on(iso::domain{edge.range(1, 60)}, on_edges)), grid.c2e,
        grid.ends, w, area, p, u, 0.3);
    EXPECT_LT(found.dot_product_error, 1e-13);
    EXPECT_NEAR(found.taylor_order, 2, 0.05);
}

}  // namespace tests::weight_adjoints
