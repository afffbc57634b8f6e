// Runs on ranges of a mesh: what they read, write and refuse.
#include <string>
#include <vector>

#include "meshes.hpp"

namespace tests::meshes::ranges {

BACKEND_SUITE(mesh_ranges);

/// The arrays hold what is read and no more, and have guard pages.
TYPED_TEST(mesh_ranges, read_no_more_than_their_neighbours_span) {
    mesh<TypeParam> const grid(300);
    auto const sign = make_on<mesh_first>(TypeParam{}, cell, span(0, 300, 3), noise(2), "sign", slot);
    std::vector<layout> const layouts = foreign_layouts();
    for (std::size_t n = 0; n < 2 * layouts.size(); ++n) {
        int const lo = int(n * 37 % 200);
        box const inner = span(lo, lo + 2 + int(n * n * 7 % 98), 3 + int(n % 7), 2);
        box read = grid.cells_of.reached(grid.edges_of.reached(inner));
        ++read.y1;
        layout const& shape = layouts[n / 2];
        foreign_on const p(cell, read, shape, noise(1));
        foreign_on const out(cell, inner, shape);
        auto const backend = varied<TypeParam>(n);
        auto const run = [&](auto const& given) {
            iso::run<spread>(backend, out.view.bounds(), iso::into(out.view), grid.c2e, grid.e2c, sign, given);
            backend.wait();
        };
        box less = read;
        n % 2 == 0 ? ++less.x0 : --less.x1;
        ASSERT_TRUE(is_refused(
            [&] { run(iso::view(p.view, mesh_first::on(cell, less, k))); },
            {"input 4", "must cover [" + std::to_string(read.x0) + ", " + std::to_string(read.x1) + ") along cell"}));
        ASSERT_TRUE(elements_along(out.view, cell, k).holds({}, sentinel));
        run(p.view);
        ASSERT_TRUE(elements_along(out.view, cell, k)
                        .holds(inner, plain_outflow(grid.edges_of, noise(2), plain_jump(grid.cells_of, noise(1))),
                               rounding<double>))
            << shape.name;
        ASSERT_TRUE(out.gaps_are_untouched()) << shape.name;
    }
}

template <class Order, class T, class Backend>
void expect_without_neighbours(Backend const& backend, auto const& grid) {
    box const inner = span(0, grid.cells, 70, 1);  // The first level is not aligned.
    auto const sign = make_on<mesh_first, T>(backend, cell, span(0, grid.cells, 3), noise(2), "sign", slot);
    auto out = make_on<Order, T>(backend, cell, inner);
    iso::run<spread>(backend, out.bounds(), iso::into(out), grid.c2e, grid.e2c, sign, decltype(out){});
    backend.wait();
    EXPECT_TRUE(elements_along(out, cell, k).holds(inner, [](int, int, int) { return 0; }));
}

TYPED_TEST(mesh_ranges, need_no_memory_where_no_neighbour_is_present) {
    for (int const edges : {0, 30}) {
        mesh<TypeParam> const grid(21, 1, edges);
        expect_without_neighbours<mesh_first, double>(TypeParam{}, grid);
        expect_without_neighbours<levels_first, float>(TypeParam{}, grid);
        if constexpr (std::is_same_v<TypeParam, tuned_backend>)
            expect_without_neighbours<mesh_first, double>(iso::hinted(TypeParam{}, iso::stored<>), grid);
    }
}

inline constexpr iso::stencil square = [](auto u) { return u() * u(); };
inline constexpr iso::stencil first_two = [](auto c2e, auto u, auto v) {
    return iso::if_present(c2e[0], u) + iso::if_present(c2e[1], v);
};
inline constexpr auto squares = [](auto c2e, auto u, auto v) { return first_two(c2e, square(u), square(v)); };

/// Both squares are stored by one kernel, whose first pack starts before its first edge.
TEST(mesh_ranges_planned, a_stage_that_no_neighbour_reaches_reads_nothing) {
    tuned_backend const backend;
    plain_table edges_of(9, 2, 10, 1, 0);
    for (int n = 0; n < 9; ++n) edges_of.entries[std::size_t(n) * 2] = n + 1;
    auto const u = make_on<mesh_first>(backend, edge, span(0, 10, 2), noise(1));
    auto out = make_on<mesh_first>(backend, cell, span(0, 9, 2));
    iso::run<squares>(iso::hinted(backend, iso::stored<>), out.bounds(), iso::into(out),
                      edges_of.bound<2, iso::incomplete>(backend, cell, edge), u, decltype(u){});
    backend.wait();
    auto const expected = [](int c, int y, int) { return noise(1)(c + 1, y, 0) * noise(1)(c + 1, y, 0); };
    EXPECT_TRUE(elements_along(out, cell, k).holds(span(0, 9, 2), expected, rounding<double>));
}

TYPED_TEST(mesh_ranges, do_nothing_if_empty_and_are_refused_beyond_the_table) {
    TypeParam const backend;
    auto const sign = make_on<mesh_first>(backend, cell, span(0, 12, 3), ramp, "sign", slot);
    auto const p = make_on<mesh_first>(backend, cell, span(0, 12, 5), ramp);
    auto out = make_on<mesh_first>(backend, cell, span(0, 12, 4));
    auto const run = [&](mesh<TypeParam> const& grid, box inner) {
        iso::run<spread>(backend, mesh_first::on(cell, inner, k), iso::into(out), grid.c2e, grid.e2c, sign, p);
        backend.wait();
    };
    mesh<TypeParam> grid(10);
    for (box const inner : {span(3, 3, 4), span(7, 2, 4), span(0, 10, 0), span(99, 90, -4)}) run(grid, inner);
    run(mesh<TypeParam>(0, 0, 0), span(0, 0, 4));
    EXPECT_TRUE(
        is_refused([&] { run(grid, span(0, 12, 4)); }, {"input 1", "must cover [0, 12) along cell, but has [0, 10)"}));
    auto const taken = std::move(grid.e2c);
    EXPECT_TRUE(is_refused([&] { run(grid, span(0, 10, 4)); }, {"input 2", "along edge, but has [0, 0)"}));
    EXPECT_TRUE(elements_along(out, cell, k).holds({}, sentinel));
}

TYPED_TEST(mesh_ranges, outputs_overlap_only_what_no_neighbour_reaches) {
    TypeParam const backend;
    // Cells 0 to 9 have the edges 0 to 9, whose cells are 10 to 19.
    plain_table edges_of(20, 3, 20, 1, 0);
    plain_table cells_of(20, 2, 20, 1, 0);
    for (int n = 0; n < 20; ++n) {
        edges_of.entries[std::size_t(n) * 3 + 1] = n;
        cells_of.entries[std::size_t(n) * 2] = cells_of.entries[std::size_t(n) * 2 + 1] = 19 - n;
    }
    auto const c2e = edges_of.bound<3, iso::incomplete>(backend, cell, edge);
    auto const e2c = cells_of.bound<2, iso::incomplete>(backend, edge, cell);
    auto const sign = make_on<mesh_first>(backend, cell, span(0, 20, 3), noise(2), "sign", slot);
    auto p = make_on<mesh_first>(backend, cell, span(0, 20, 4), noise(1), "p");
    auto const run = [&](int end) {
        iso::run<spread>(backend, mesh_first::on(cell, span(0, end, 3), k), iso::into(p), c2e, e2c, sign, p);
    };
    EXPECT_TRUE(is_refused([&] { run(11); }, {"output 1 \"p\" overlaps input 4 \"p\""}));
    EXPECT_TRUE(is_refused([&] { run(20); }, {"output 1 \"p\" overlaps input 4 \"p\""}));
    run(10);
    backend.wait();
    EXPECT_TRUE(elements_along(p, cell, k)
                    .holds(span(0, 10, 3), plain_outflow(edges_of, noise(2), plain_jump(cells_of, noise(1))),
                           rounding<double>, noise(1)));
}

inline constexpr iso::stencil add = [](auto a, auto b) { return a() + b(); };
inline constexpr auto both = [](auto c2e, auto e2c, auto sign, auto p, auto h, auto u) {
    auto const flux = jump(e2c, p);
    return iso::tuple(add(h, outflow(c2e, sign, flux)), add(u, flux));
};

TYPED_TEST(mesh_ranges, one_run_updates_cells_and_edges_in_place) {
    TypeParam const backend;
    mesh<TypeParam> const grid(90);
    auto const sign = make_on<mesh_first>(backend, cell, span(0, 90, 3), noise(2), "sign", slot);
    auto const p = make_on<levels_first>(backend, cell, span(0, 90, 12), noise(1));
    auto const flux = plain_jump(grid.cells_of, noise(1));
    for (auto const& [cells, edges] :
         {std::pair{span(5, 80, 11), span(17, 130, 11)}, std::pair{span(70, 90, 11), span(0, 9, 11)},
          std::pair{span(0, 0, 11), span(3, 50, 11)}, std::pair{span(3, 50, 11), span(0, 0, 11)}}) {
        auto h = make_on<levels_first>(backend, cell, span(0, 90, 11), noise(3));
        auto u = make_on<levels_first>(backend, edge, span(0, grid.edges, 11), noise(4));
        iso::run<both>(backend, levels_first::on(cell, cells, k),
                       iso::into(h, iso::on(iso::domain{edge.range(edges.x0, edges.x1)}, u)), grid.c2e, grid.e2c, sign,
                       p, h, u);
        backend.wait();
        auto const change = plain_outflow(grid.edges_of, noise(2), flux);
        EXPECT_TRUE(elements_along(h, cell, k)
                        .holds(
                            cells, [&](int x, int y, int) { return noise(3)(x, y, 0) + change(x, y, 0); },
                            rounding<double>, noise(3)));
        EXPECT_TRUE(elements_along(u, edge, k)
                        .holds(
                            edges, [&](int x, int y, int) { return noise(4)(x, y, 0) + flux(x, y, 0); },
                            rounding<double>, noise(4)));
    }
}

}  // namespace tests::meshes::ranges
