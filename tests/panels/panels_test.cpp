// Halos through links: the cubed sphere, the fold, the poles and a user's own.
#include <isotach/derivative/steps.hpp>

#include "panels/cube.hpp"
#include "support/refusal.hpp"

namespace tests::cubes {

BACKEND_SUITE(panel_fill);

TYPED_TEST(panel_fill, gives_a_cube_its_geometry_on_every_grid) {
    for (auto const& [cells, width] : {std::pair{1, 0}, {2, 1}, {5, 3}, {37, 2}})
        expect_right_fills(varied<TypeParam>(cells), cube{cells}, domain_of(cube{cells}.whole()), cube{cells}.whole(),
                           width, [](double own) { return own; });
}

TYPED_TEST(panel_fill, continues_either_dimension_into_a_corner_of_a_view) {
    cube const shape{4};
    cube_field const kind{shape};
    auto const cells = domain_of(shape.whole());
    auto const sphere = iso::cubed_sphere(cells);
    for (layout const& order : foreign_layouts())
        for (bool const along_i : {true, false}) {
            foreign<float> const q(kind.around(shape.whole(), 2), order, kind.before(shape.whole()));
            iso::fill_halo(TypeParam{}, cells, along_i ? sphere : sphere.with_corners_along(j), iso::into(q.view));
            EXPECT_TRUE(kind.is_filled(q.view));
            // These are the rotations of FV3's south-west corner.
            auto const found = elements_of(q.view).read();
            for (int panel = 0; panel < 6; ++panel)
                EXPECT_EQ(found(-2, -1, panel), along_i ? found(-1, 1, panel) : found(0, -2, panel));
        }
}

TYPED_TEST(panel_fill, folds_an_ocean_and_crosses_a_pole) {
    TypeParam const backend;
    box const inner{-2, 6, 1, 6, 0, 3};
    iso::domain const plane{i.range(-2, 6), j.range(1, 6)};
    auto const round = [](int x) { return (x + 18) % 8 - 2; };
    auto const run = [&](auto const& links, formula const& h_after, formula const& u_after, formula const& v_after) {
        auto h = make<int>(backend, inner.grown(2, 2), whole_numbers(1));
        auto u = make(backend, inner.grown(2, 2), whole_numbers(2));
        auto v = make(backend, inner.grown(2, 2), whole_numbers(3));
        iso::fill_halo(backend, domain_of(inner), links, iso::into(h),
                       iso::vector_pair(iso::into(u, v), iso::arakawa::c));
        EXPECT_TRUE(holds(h, inner.grown(2, 2), h_after));
        EXPECT_TRUE(holds(u, inner.grown(2, 2), u_after));
        EXPECT_TRUE(holds(v, inner.grown(2, 2), v_after));
    };
    formula const h = whole_numbers(1), u = whole_numbers(2), v = whole_numbers(3);
    run(
        iso::tripolar(plane),
        [&](int x, int y, int z) { return y < 6 ? h(round(x), y, z) : h(round(3 - x), 11 - y, z); },
        [&](int x, int y, int z) { return y < 6 ? u(round(x), y, z) : -u(round(4 - x), 11 - y, z); },
        [&](int x, int y, int z) {
            return y < 6 || (y == 6 && round(x) < 2) ? v(round(x), y, z) : -v(round(3 - x), 12 - y, z);
        });
    auto const over_poles = [&](formula const& field, int sign) {
        return [=](int x, int y, int z) {
            return y >= 1 && y < 6 ? field(round(x), y, z) : sign * field(round(x + 4), y < 1 ? 1 - y : 11 - y, z);
        };
    };
    run(iso::between_poles(plane), over_poles(h, 1), over_poles(u, -1), [&](int x, int y, int z) {
        bool const is_own = (y > 1 && y < 6) || ((y == 1 || y == 6) && round(x) < 2);
        return is_own ? v(round(x), y, z) : -v(round(x + 4), y <= 1 ? 2 - y : 12 - y, z);
    });
}

TYPED_TEST(panel_fill, is_reversed_with_a_step) {
    TypeParam const backend;
    box const inner{0, 4, 0, 4, 0, 6};
    auto const cells = domain_of(inner);
    auto const sphere = iso::cubed_sphere(cells);
    auto const fields = [&](unsigned seed) {
        return std::array{make(backend, inner.grown(1, 1), whole_numbers(seed)),
                          make(backend, inner.grown(1, 1), whole_numbers(seed + 1))};
    };
    auto state = fields(1), gradient = fields(3), expected = fields(5);
    auto const seeds = fields(5);
    auto const step = [&](auto const& on, std::int64_t) {
        iso::fill_halo(on, cells, sphere, iso::vector_pair(iso::into(state[0], state[1]), iso::arakawa::a));
    };
    iso::reverse_steps(backend, {.steps = 1, .memory = 1 << 20}, state, iso::into(gradient), step, [&](std::int64_t n) {
        if (n == 1) iso::copy(backend, iso::into(gradient), seeds);
    });
    iso::adjoint_fill_halo(backend, cells, sphere,
                           iso::vector_pair(iso::into(expected[0], expected[1]), iso::arakawa::a));
    for (int n = 0; n < 2; ++n) EXPECT_TRUE(holds(gradient[n], inner.grown(1, 1), elements_of(expected[n]).read()));
}

TYPED_TEST(panel_fill, refuses_what_does_not_fit) {
    TypeParam const backend;
    using enum iso::panel_side;
    auto const cells = domain_of({0, 4, 0, 4, 0, 6});
    auto const sphere = iso::cubed_sphere(cells);
    auto q = make(backend, {-1, 6, -1, 5, 0, 6}, sentinel, "q");
    auto const own = [&](std::vector<iso::panel_link> const& links) { return iso::panels(cells, links); };
    EXPECT_TRUE(is_refused([&] { own({{{0, east, 0, 4}, {1, west, 0, 3}}}); }, {"link 1", "equally long"}));
    EXPECT_TRUE(is_refused([&] { own({{{0, east, 0, 4}, {6, west, 0, 4}}}); }, {"panel 6", "lacks"}));
    EXPECT_TRUE(is_refused([&] { own({{{0, east, 0, 3}, {1, west, 0, 3}}, {{0, east, 2, 4}, {2, west, 0, 2}}}); },
                           {"links 1 and 2"}));
    EXPECT_TRUE(is_refused([] { iso::cubed_sphere(domain_of({0, 4, 0, 5, 0, 6})); }, {"6 square panels"}));
    EXPECT_TRUE(is_refused([] { iso::tripolar(iso::domain{i.range(0, 7), j.range(0, 4)}); }, {"even", "7"}));
    EXPECT_TRUE(is_refused([&] { iso::fill_halo(backend, domain_of({0, 3, 0, 4, 0, 6}), sphere, iso::into(q)); },
                           {"the panels have [0, 4) along i"}));
    EXPECT_TRUE(
        is_refused([&] { iso::fill_halo(backend, domain_of({0, 4, 0, 4, 0, 1}).within(cells), sphere, iso::into(q)); },
                   {"is a part"}));
    EXPECT_TRUE(is_refused([&] { iso::fill_halo(backend, cells, sphere, iso::scalars(iso::into(q), iso::arakawa::c)); },
                           {"\"q\"", "scalar_pair"}));
    EXPECT_TRUE(is_refused([&] { iso::fill_halo(backend, cells, sphere, iso::into(q, q)); }, {"overlaps"}));
    EXPECT_TRUE(is_refused(
        [&] { iso::fill_halo(backend, cells, sphere, iso::into(iso::view(q, domain_of({0, 3, 0, 4, 0, 6})))); },
        {"\"q\"", "[0, 4)"}));
    EXPECT_TRUE(is_untouched(q));
}

}  // namespace tests::cubes
