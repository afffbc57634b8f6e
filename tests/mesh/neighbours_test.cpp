// What a stencil can do with neighbours, against plain loops.
#include <cmath>
#include <isotach/explain/explain.hpp>
#include <limits>

#include "meshes.hpp"

namespace tests::meshes::reading {

BACKEND_SUITE(neighbours);

/// Sizes within one of packs, warps and blocks of levels.
template <class Order, class T, class Backend>
void expect_spread(auto const& planned) {
    std::size_t n = 0;
    for (int const cells : {1, 2, 7, 9, 16, 33, 130, 4100}) {
        mesh<Backend> const grid(cells);
        auto const backend = planned(varied<Backend>(++n));
        int const levels = std::array{1, 19, 3, 8, 9, 17, 4, 33}[n - 1];
        // Nothing that belongs to a missing neighbour may reach the result.
        auto const signs = [&](int c, int s, int) { return grid.edges_of(c, s) == missing ? NAN : noise(2)(c, s, 0); };
        auto const sign = make_on<mesh_first, T>(backend, cell, span(0, cells, 3), signs, "sign", slot);
        auto const p = make_on<Order, T>(backend, cell, span(0, cells, levels + 1), noise(1));
        auto out = make_on<Order, T>(backend, cell, span(-1, cells + 1, levels + 1, -1));
        box const inner = span(0, cells, levels);
        iso::run<spread>(backend, Order::on(cell, inner, k), iso::into(out), grid.c2e, grid.e2c, sign, p);
        backend.wait();
        ASSERT_TRUE(
            elements_along(out, cell, k)
                .holds(inner, plain_outflow(grid.edges_of, signs, plain_jump(grid.cells_of, noise(1))), rounding<T>));
    }
}

constexpr auto as_planned = [](auto const& backend) { return backend; };

TYPED_TEST(neighbours, with_the_mesh_first) { expect_spread<mesh_first, double, TypeParam>(as_planned); }
TYPED_TEST(neighbours, with_levels_first_in_float) { expect_spread<levels_first, float, TypeParam>(as_planned); }

TEST(neighbours_planned, edge_values_can_be_stored) {
    expect_spread<mesh_first, double, tuned_backend>(
        [](auto const& backend) { return iso::hinted(backend, iso::stored<>); });
}

TEST(neighbours_planned, the_checked_backend_lets_dropped_terms_pass) {
    expect_spread<mesh_first, double, tuned_backend>(
        [](auto const& backend) { return iso::checked<tuned_backend>(backend).stopping_at_nan(); });
}

template <int Rounds>
inline constexpr iso::stencil costly = [](auto ends, auto p) {
    auto x = p(ends[0]);
    for (int n = 0; n < Rounds; ++n) x = iso::exp(x) / iso::log(p(ends[1]));
    return x;
};
template <int Rounds>
inline constexpr auto costly_spread =
    [](auto c2e, auto ends, auto sign, auto p) { return outflow(c2e, sign, costly<Rounds>(ends, p)); };

TEST(neighbours_planned, cheap_edge_values_are_recomputed_and_costly_ones_stored) {
    using iso::detail::placements;
    mesh<tuned_backend> const grid(9);
    tuned_backend const backend;
    auto const sign = make_on<mesh_first>(backend, cell, span(0, 9, 3), ramp, "sign", slot);
    auto const p = make_on<mesh_first>(backend, cell, span(0, 9, 5), ramp, "p");
    auto out = make_on<mesh_first>(backend, cell, span(0, 9, 4));
    auto const cheap = iso::explain<spread>(backend, out.bounds(), iso::into(out), grid.c2e, grid.e2c, sign, p);
    EXPECT_EQ(placements(cheap), "ii");
    EXPECT_NE(cheap.text().find("on 9 cell x 4 k\n"), std::string::npos) << cheap;
    EXPECT_NE(cheap.text().find("input 4 \"p\": reach 2 links, k 0..1\n"), std::string::npos) << cheap;
    EXPECT_EQ(
        placements(iso::explain<costly_spread<3>>(backend, out.bounds(), iso::into(out), grid.c2e, grid.ends, sign, p)),
        "si");
    EXPECT_EQ(placements(iso::explain<costly_spread<1>>(iso::hinted(backend, iso::inlined<>), out.bounds(),
                                                        iso::into(out), grid.c2e, grid.ends, sign, p)),
              "ii");
}

inline constexpr iso::stencil ways = [](auto c2e, auto ends, auto p, auto place, auto lift) {
    auto const chained =
        iso::sum_over(c2e, [&](auto e) { return (e.slot + 1) * iso::sum_over(ends(e), iso::tuple(-1, 2), p); });
    auto const most = iso::fold_over(c2e, p(), [&](auto total, auto e) { return iso::max(total, p(ends(e)[1])); });
    auto const [count, places] = iso::sum_over(c2e, [&](auto e) { return iso::tuple(1, place(e)); });
    auto const lifted = iso::if_present(c2e[2], [&](auto e) { return p(ends(e)[0], k + iso::bounded<0, 1>(lift())); });
    return iso::tuple(chained + 8 * most + 64 * lifted, 1000 * count + places);
};
inline constexpr auto all_ways = [](auto c2e, auto ends, auto p, auto lift) {
    return ways(c2e, ends, p, iso::position(edge), lift);
};

TYPED_TEST(neighbours, chains_weights_folds_positions_and_bounded_offsets) {
    TypeParam const backend;
    mesh<TypeParam> const grid(45);
    box const inner = span(0, 45, 5);
    auto const p = noise(1);
    auto const lift = [](int x, int y, int) { return (x + y) % 2; };
    auto reals = make_on<mesh_first>(backend, cell, inner);
    auto whole = make_on<mesh_first, int>(backend, cell, inner);
    iso::run<all_ways>(backend, reals.bounds(), iso::into(reals, whole), grid.c2e, grid.ends,
                       make_on<mesh_first>(backend, cell, span(0, 45, 6), p),
                       make_on<mesh_first, int>(backend, cell, inner, lift));
    backend.wait();
    auto const expected = [&](int c, int y, int) {
        auto const at_end = [&](int e, int end, int up = 0) { return p(grid.ends_of(e, end), y + up, 0); };
        number most = p(c, y, 0);
        grid.edges_of.sum(c, [&](int e, int) { return most = std::max(most, at_end(e, 1)); });
        return 8 * most + grid.edges_of.sum(c, [&](int e, int s) {
            return (s + 1) * (2 * at_end(e, 1) - at_end(e, 0)) + (s == 2 ? 64 * at_end(e, 0, lift(c, y, 0)) : 0);
        });
    };
    EXPECT_TRUE(elements_along(reals, cell, k).holds(inner, expected, rounding<double>));
    EXPECT_TRUE(elements_along(whole, cell, k).holds(inner, [&](int c, int, int) {
        return grid.edges_of.sum(c, [](int e, int) { return 1000 + e; });
    }));
}

TEST(neighbours_planned, the_checked_backend_names_a_neighbour_that_was_never_written) {
    iso::checked<tuned_backend> const backend;
    mesh<tuned_backend> const grid(40, 0);
    auto const sign = make_on<mesh_first>(backend, cell, span(0, 40, 3), ramp, "sign", slot);
    auto p = iso::make_field<double>(backend, mesh_first::on(cell, span(0, 40, 3), k), "p");
    elements_along(iso::view(p, mesh_first::on(cell, span(0, 40, 2), k)), cell, k).fill(ramp);
    auto out = make_on<mesh_first>(backend, cell, span(0, 40, 2));
    int const e = grid.edges_of.reached(span(20, 21, 2)).x0;
    auto const run = [&] {
        iso::run<spread>(backend, mesh_first::on(cell, span(20, 21, 2), k), iso::into(out), grid.c2e, grid.e2c, sign,
                         p);
    };
    EXPECT_TRUE(is_refused(run, {"at edge = " + std::to_string(e) + ", k = 1, reads input 4 \"p\" at cell = " +
                                 std::to_string(grid.cells_of(e, 1)) + ", k = 2, which was never written"}));
    EXPECT_TRUE(elements_along(out, cell, k).holds({}, sentinel));
}

}  // namespace tests::meshes::reading
