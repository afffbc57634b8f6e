// Arguments and domains with fewer dimensions, or with the same ones in another order.
#include "support/programs.hpp"

namespace tests::dimensions {

constexpr box inner{-3, 38, 2, 13, -1, 4};

/// A field on `bounds`, whose dimensions are the arguments of `value` in the order of `axes`.
auto make_along(auto const& backend, auto const& bounds, formula const& value, auto... axes) {
    auto field = iso::make_field<double>(backend, bounds);
    elements_along(field, axes...).fill(value);
    return field;
}

BACKEND_SUITE(dimension);

inline constexpr iso::stencil mixture = [](auto row, auto wall, auto plane, auto column, auto point) {
    return row(i + 1, j + 7) + 2 * wall(i - 9, j + 1, k - 1) + 3 * plane(i - 1, j - 1, k + 5) + 5 * column(k + 1) +
           7 * point(i + 2, j + 2);
};

TYPED_TEST(dimension, a_field_is_constant_along_those_that_it_lacks) {
    TypeParam const backend;
    formula const f = noise(1);
    auto const row = make_along(backend, iso::domain{i.range(-2, 39)}, f, i);
    auto const wall = make_along(backend, iso::domain{j.range(3, 14), k.range(-2, 3)}, f, j, k);
    auto const plane = make_along(backend, iso::domain{j.range(1, 12), i.range(-4, 37)}, f, i, j);
    auto const column = make_along(backend, iso::domain{k.range(0, 5)}, f, k);
    auto const point = make_along(backend, iso::domain{}, f);
    auto out = make(backend, inner.grown(1, 1, 1));
    iso::run<mixture>(backend, domain_of(inner), iso::into(out), row, wall, plane, column, point);
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) {
        return f(x + 1, 0, 0) + 2 * f(y + 1, z - 1, 0) + 3 * f(x - 1, y - 1, 0) + 5 * f(z + 1, 0, 0) + 7 * f(0, 0, 0);
    }));
}

inline auto k_first(box bounds) {
    return iso::domain{k.range(bounds.z0, bounds.z1), i.range(bounds.x0, bounds.x1), j.range(bounds.y0, bounds.y1)};
}

TYPED_TEST(dimension, the_domain_may_list_them_in_another_order_than_the_fields) {
    TypeParam const backend;
    auto out = make(backend, inner.grown(1, 1, 1));
    iso::run<star>(backend, k_first(inner), iso::into(out), make(backend, inner.grown(1, 1, 1), noise(1)));
    EXPECT_TRUE(holds(out, inner, star_of(noise(1))));
}

TYPED_TEST(dimension, fields_may_have_k_first) {
    TypeParam const backend;
    box const tall{0, 5, -2, 9, -3, 70};
    auto const u = make_along(backend, k_first(tall.grown(1, 1, 1)), noise(1), i, j, k);
    auto out = make_along(backend, k_first(tall.grown(1, 1, 1)), sentinel, i, j, k);
    iso::run<star>(backend, k_first(tall), iso::into(out), u);
    EXPECT_TRUE(holds(out, tall, star_of(noise(1))));
}

inline constexpr iso::stencil count_visit = [](auto u, auto x, auto y) { return u() + x() + 100 * y() + 1000; };

TYPED_TEST(dimension, a_plane_is_visited_once_at_its_true_indices) {
    TypeParam const backend;
    for (box const plane : {box{-4, 4, -4, 4, 0, 1}, box{3, 9, 2, 5, 0, 1}}) {
        auto u = make_along(backend, iso::domain{i.range(-6, 11), j.range(-6, 11)}, sentinel, i, j);
        iso::run<count_visit>(backend, iso::domain{i.range(plane.x0, plane.x1), j.range(plane.y0, plane.y1)},
                              iso::into(u), u, iso::position(i), iso::position(j));
        auto const want = [](int x, int y, int z) { return sentinel(x, y, z) + ramp(x, y, z) + 1000; };
        EXPECT_TRUE(elements_along(u, i, j).holds(plane, want));
    }
}

TYPED_TEST(dimension, a_column_is_updated_in_two_parts) {
    TypeParam const backend;
    auto u = make_along(backend, iso::domain{k.range(0, 8)}, [](int, int, int) { return 0; }, k);
    iso::run<increment>(backend, iso::domain{k.range(0, 3)}, iso::into(u), u);
    iso::run<increment>(backend, iso::domain{k.range(3, 8)}, iso::into(u), u);
    EXPECT_TRUE(elements_along(u, k).holds({0, 8, 0, 1, 0, 1}, [](int, int, int) { return 1; }));
}

TYPED_TEST(dimension, a_domain_without_any_is_one_point) {
    auto u = make_along(TypeParam{}, iso::domain{}, [](int, int, int) { return 41; });
    iso::run<increment>(TypeParam{}, iso::domain{}, iso::into(u), u);
    EXPECT_EQ(elements_along(u).read()(0, 0, 0), 42);
}

TYPED_TEST(dimension, a_halo_is_filled_on_the_most_that_a_domain_has) {
    TypeParam const backend;
    iso::domain const cells{i.range(0, 3),
                            j.range(0, 2),
                            iso::dimension<"a">::range(0, 1),
                            iso::dimension<"b">::range(0, 1),
                            iso::dimension<"c">::range(0, 1),
                            iso::dimension<"d">::range(0, 1),
                            iso::dimension<"e">::range(0, 1),
                            k.range(0, 2)};
    auto u = make_along(backend, cells.grown(1, i), ramp, i, j, k);
    iso::fill_halo(backend, cells, iso::into(u), iso::periodic(i));
    EXPECT_TRUE(holds(u, {-1, 4, 0, 2, 0, 2}, [](int x, int y, int z) { return ramp((x + 3) % 3, y, z); }));
}

}  // namespace tests::dimensions
