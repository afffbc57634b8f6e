// A value for each slot, a slot that data decides, and a level that data decides at a neighbour.
#include "meshes.hpp"

namespace tests::meshes::by_slot {

ISOTACH_BUNDLE(geometry, c2e, e2c);

inline constexpr iso::stencil edge_values = [](auto grid, auto flux) {
    return iso::for_slots(grid.c2e, [&](auto e) { return flux(e) + e.slot; });
};
inline constexpr iso::stencil weighted = [](auto grid, auto w, auto flux) { return iso::sum_over(grid.c2e, w, flux); };
inline constexpr auto weights_and_sum = [](auto grid, auto flux) {
    auto const w = edge_values(grid, flux);
    return iso::tuple(w, weighted(grid, w, flux));
};

inline constexpr iso::stencil from_upwind = [](auto grid, auto side, auto p, auto level) {
    return iso::if_present(grid.e2c[side()], [&](auto c) { return p.at(k, level())(c); }, -1);
};

template <class Order, class Backend>
void expect_upwind() {
    Backend const backend;
    mesh<Backend> plain(37);
    geometry const grid{std::move(plain.c2e), std::move(plain.e2c)};
    box const edges = span(0, plain.edges, 9);
    auto const sides = [](int e, int y, int) { return static_cast<int>(4 * noise(1)(e, y, 0)) - 1; };
    auto const levels = [](int e, int y, int) { return static_cast<int>(10 * noise(2)(e, y, 0)); };
    auto const side = make_on<Order, int>(backend, edge, edges, sides);
    auto const level = make_on<Order, int>(backend, edge, edges, levels);
    auto const p = make_on<Order>(backend, cell, span(0, plain.cells, 10), ramp);
    auto out = make_on<Order>(backend, edge, edges);
    iso::run<from_upwind>(backend, Order::on(edge, edges, k), iso::into(out), grid, side, iso::lookup(p, k), level);
    backend.wait();
    EXPECT_TRUE(elements_along(out, edge, k).holds(edges, [&](int e, int y, int) {
        int const place = sides(e, y, 0);
        int const from = place == 0 || place == 1 ? plain.cells_of(e, place) : missing;
        return from == missing ? -1 : ramp(from, levels(e, y, 0), 0);
    }));
}

BACKEND_SUITE(slots);

TYPED_TEST(slots, and_levels_are_chosen_by_data) { expect_upwind<levels_first, TypeParam>(); }
TEST(slots_planned, and_levels_are_chosen_by_data_with_the_mesh_first) { expect_upwind<mesh_first, tuned_backend>(); }

TYPED_TEST(slots, each_give_a_value_of_one_result) {
    TypeParam const backend;
    mesh<TypeParam> plain(21);
    geometry const grid{std::move(plain.c2e), std::move(plain.e2c)};
    auto flux = iso::make_field<double>(backend, iso::domain{edge.range(0, plain.edges)});
    elements_along(flux, edge).fill(noise(3));
    auto w = make_on<mesh_first>(backend, cell, span(0, plain.cells, 3), sentinel, "w", slot);
    auto sum = iso::make_field<double>(backend, iso::domain{cell.range(0, plain.cells)});
    iso::run<weights_and_sum>(backend, sum.bounds(), iso::into(iso::slices<3>(w, slot), sum), grid, flux);
    backend.wait();
    EXPECT_TRUE(elements_along(w, cell, slot).holds(span(0, plain.cells, 3), [&](int c, int s, int) {
        return plain.edges_of(c, s) == missing ? 0 : noise(3)(plain.edges_of(c, s), 0, 0) + s;
    }));
    auto const want = [&](int c, int, int) {
        return plain.edges_of.sum(c, [](int e, int s) { return (noise(3)(e, 0, 0) + s) * noise(3)(e, 0, 0); });
    };
    EXPECT_TRUE(elements_along(sum, cell).holds(span(0, plain.cells, 1), want, rounding<double>));
}

/// Which neighbours it reads, and how often, differs from level to level.
inline constexpr iso::stencil where_needed = [](auto c2e, auto e2c, auto p) {
    auto sum = iso::zero_like(p);
    iso::when(p() > 0.5, iso::into(sum), [&] {
        sum = iso::sum_over(c2e, [&](auto e) { return iso::sum_over(e2c(e), [&](auto c) { return p(c); }); });
    });
    return sum + iso::sum_over(c2e, [&](auto e) { return iso::if_present(e2c(e)[1], p, 0); });
};

TEST(slots_planned, are_read_in_a_block_that_only_some_levels_take) {
    tuned_backend const backend;
    mesh<tuned_backend> const grid(9001);
    box const cells = span(0, grid.cells, 70);
    table const p(cells, noise(1));
    auto out = make_on<mesh_first>(backend, cell, cells);
    iso::run<where_needed>(backend, out.bounds(), iso::into(out), grid.c2e, grid.e2c,
                           make_on<mesh_first>(backend, cell, cells, p));
    backend.wait();
    auto const want = [&](int c, int y, int) {
        return grid.edges_of.sum(c, [&](int e, int) {
            return grid.cells_of.sum(e,
                                     [&](int other, int side) { return ((p(c, y, 0) > 0.5) + side) * p(other, y, 0); });
        });
    };
    EXPECT_TRUE(elements_along(out, cell, k).holds(cells, want, rounding<double>));
}

}  // namespace tests::meshes::by_slot
