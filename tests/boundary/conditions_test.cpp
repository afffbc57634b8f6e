// The built-in conditions, against loops that fill one layer after another.
#include <array>
#include <cstdint>
#include <functional>

#include "support/counting.hpp"
#include "support/refusal.hpp"

namespace tests::built_in_conditions {

enum rule { none, wrap, nine, flat, even, odd };

struct axis {
    rule lower = none, upper = none;
    bool faces = false;
};

/// The value at `x` of a line with the cells [lo, hi), by the definition of each rule.
inline number extended(axis rules, int lo, int hi, int x, std::function<number(int)> const& inside) {
    auto const at = [&](int other) { return extended(rules, lo, hi, other, inside); };
    if (rules.lower == wrap) return x < lo ? at(x + hi - lo) : x >= hi ? at(x - hi + lo) : inside(x);
    int const last = rules.faces ? hi : hi - 1;
    if (rules.faces && ((x == lo && rules.lower == odd) || (x == hi && rules.upper == odd))) return 0;
    if (lo <= x && x <= last) return inside(x);
    rule const near = x < lo ? rules.lower : rules.upper;
    rule const used = near != none ? near : x < lo ? rules.upper : rules.lower;
    if (used == nine) return 9;
    if (used == flat) return at(x < lo ? lo : last);
    return (used == odd ? -1 : 1) * at(2 * (x < lo ? lo : hi) - (rules.faces ? 0 : 1) - x);
}

/// A field that starts as `ramp` everywhere, after its fill along i, then j, then k.
inline formula filled(box cells, axis in_i, axis in_j = {}, axis in_k = {}) {
    return [=](int x, int y, int z) {
        auto const is_left = [](axis rules, int lo, int hi, int at) {
            return at < lo ? rules.lower == none : at >= hi + int{rules.faces} && rules.upper == none;
        };
        if (is_left(in_i, cells.x0, cells.x1, x) || is_left(in_j, cells.y0, cells.y1, y) ||
            is_left(in_k, cells.z0, cells.z1, z))
            return ramp(x, y, z);
        return extended(in_k, cells.z0, cells.z1, z, [&](int c) {
            return extended(in_j, cells.y0, cells.y1, y, [&](int b) {
                return extended(in_i, cells.x0, cells.x1, x, [&](int a) { return ramp(a, b, c); });
            });
        });
    };
}

template <class T>
auto fill_with_nines(auto const& backend, box cells, box all) {
    auto u = make<T>(backend, all, ramp);
    iso::fill_halo(backend, domain_of(cells), iso::into(u), iso::constant(i, 9), iso::constant(j, 9),
                   iso::constant(k, 9));
    return u;
}

void fill_walls(auto const& backend, auto const& cells, auto& u, auto& v, auto& mask) {
    iso::fill_halo(backend, cells,
                   iso::halo(iso::into(u), iso::staggered(i), iso::odd_mirror(i), iso::even_mirror(iso::lower(j)),
                             iso::constant(iso::upper(j), 9.0)),
                   iso::halo(iso::into(v), iso::odd_mirror(iso::lower(j)), iso::even_mirror(iso::upper(j)),
                             iso::staggered(j), iso::odd_mirror(iso::upper(i)), iso::zero_gradient(iso::lower(i))),
                   iso::halo(iso::into(mask), iso::odd_mirror(iso::lower(i)), iso::staggered(k), iso::periodic(k),
                             iso::constant(iso::lower(j), 9), iso::odd_mirror(iso::upper(j))));
}

/// Three fields with their own types, staggerings and conditions.
template <class Backend>
struct walled {
    Backend backend;
    box all;
    decltype(make(backend, all)) u = make(backend, all, ramp, "u");
    decltype(make<float>(backend, all)) v = make<float>(backend, all, ramp, "v");
    decltype(make<std::int32_t>(backend, all)) mask = make<std::int32_t>(backend, all, ramp, "mask");

    void fill(auto const& cells) { fill_walls(backend, cells, u, v, mask); }

    void expect_filled(box cells) const {
        EXPECT_TRUE(holds(u, all, filled(cells, {odd, odd, true}, {even, nine}))) << cells;
        EXPECT_TRUE(holds(v, all, filled(cells, {flat, odd}, {odd, even, true}))) << cells;
        EXPECT_TRUE(holds(mask, all, filled(cells, {odd, none}, {nine, odd}, {wrap, wrap, true}))) << cells;
    }

    void expect_untouched() const { EXPECT_TRUE(holds(u, all, ramp) && holds(v, all, ramp) && holds(mask, all, ramp)); }
};

TEST(halo_line, follows_the_definitions_for_every_pair_of_rules) {
    using iso::detail::edge_rule, iso::detail::halo_image;
    std::array const spelled{edge_rule::none,          edge_rule::periodic,    edge_rule::constant,
                             edge_rule::zero_gradient, edge_rule::even_mirror, edge_rule::odd_mirror};
    auto const inside = [](int x) { return number(100 + x); };
    box{none, odd + 1, none, odd + 1, 2, 10}.for_each([&](int lower, int upper, int shape) {
        axis const rules{rule(lower), rule(upper), shape % 2 == 1 && lower != wrap};
        int const cells = shape / 2;
        if ((lower == wrap) != (upper == wrap)) return;
        iso::detail::halo_line const line{cells, {spelled[lower], spelled[upper]}, rules.faces};
        for (int x = lower == none ? line.points() : -90; x < (upper == none ? 0 : 90); ++x) {
            if (x >= int{line.is_pinned(0)} && x < line.points() - int{line.is_pinned(1)}) continue;
            halo_image const image = line.image_of(x);
            number const size = image.kind == halo_image::of_point      ? inside(int(image.at))
                                : image.kind == halo_image::of_constant ? 9
                                                                        : 0;
            ASSERT_EQ(image.negated ? -size : size, extended(rules, 0, cells, x, inside))
                << lower << ' ' << upper << ' ' << shape << ' ' << x;
        }
    });
}

BACKEND_SUITE(conditions);

TYPED_TEST(conditions, set_exactly_the_45_points_of_an_uneven_halo) {
    box const cells{10, 15, 0, 4, 0, 3};
    box const all{8, 15, 0, 5, 0, 3};
    auto const u = fill_with_nines<double>(TypeParam{}, cells, all);
    table const values = elements_of(u).read();
    int nines = 0;
    all.for_each([&](int x, int y, int z) { nines += int{values(x, y, z) == 9 && !cells.contains(x, y, z)}; });
    EXPECT_EQ(nines, 45);
    EXPECT_TRUE(holds(u, all, filled(cells, {nine, nine}, {nine, nine}, {nine, nine})));
}

TYPED_TEST(conditions, fill_all_three_faces_of_two_cells) {
    box const cells{0, 2, 0, 2, 0, 1};
    box const all{0, 3, -1, 3, 0, 1};
    auto u = make(TypeParam{}, all, ramp);
    iso::fill_halo(TypeParam{}, domain_of(cells), iso::into(u), iso::staggered(i), iso::zero_gradient(j));
    EXPECT_TRUE(holds(u, all, [](int x, int y, int z) { return ramp(x, y < 1 ? 0 : 1, z); }));
}

TYPED_TEST(conditions, differ_between_fields_and_sides) {
    int n = 0;
    for (box const cells : {box{0, 1, 0, 1, 0, 1}, box{-3, -1, 4, 7, 1, 3}, box{1, 32, 0, 5, 0, 2},
                            box{0, 33, -2, 2, 0, 3}, box{5, 105, 0, 70, 0, 40}}) {
        for (box all : {cells, cells.grown(1, 0), cells.grown(2, 3, 1), cells.grown(19, 18, 2)}) {
            if (cells.z1 > 10 && all.z0 != -1) continue;
            ++all.x1, ++all.y1, ++all.z1;
            walled<TypeParam> fields{varied<TypeParam>(++n), all};
            fields.fill(domain_of(cells));
            fields.expect_filled(cells);
        }
    }
}

TYPED_TEST(conditions, work_in_any_layout) {
    box const cells{0, 37, 0, 5, 0, 4};
    box const all = cells.grown(2, 3, 1);
    for (layout const& shape : foreign_layouts()) {
        foreign<float> const u(all, shape, ramp);
        iso::fill_halo(TypeParam{}, domain_of(cells), iso::into(u.view), iso::odd_mirror(k), iso::even_mirror(i),
                       iso::constant(j, 9));
        EXPECT_TRUE(holds(u.view, all, filled(cells, {even, even}, {nine, nine}, {odd, odd}))) << shape.name;
        EXPECT_TRUE(u.gaps_are_untouched()) << shape.name;
    }
}

TYPED_TEST(conditions, give_corners_to_the_later_dimension_and_skip_those_that_a_field_lacks) {
    auto row = iso::make_field<std::int64_t>(TypeParam{}, iso::domain{i.range(-1, 3)});
    auto sheet = iso::make_field<std::int64_t>(TypeParam{}, iso::domain{i.range(-1, 3), j.range(-1, 3)});
    elements_along(row, i).fill(sentinel);
    elements_along(sheet, i, j).fill(sentinel);
    constexpr std::int64_t large = (std::int64_t{1} << 62) + 1;
    iso::fill_halo(TypeParam{}, iso::domain{j.range(0, 2), i.range(0, 2)}, iso::into(row, sheet),
                   iso::constant(i, large), iso::constant(j, 2));
    auto const expected = [](int x, int y, int z) {
        return x < 0 || x > 1 ? large : y < 0 || y > 1 ? 2 : sentinel(x, y, z);
    };
    EXPECT_TRUE(elements_along(row, i).holds({-1, 3, 0, 1, 0, 1}, expected));
    EXPECT_TRUE(elements_along(sheet, i, j).holds({-1, 3, -1, 3, 0, 1}, expected));
}

TYPED_TEST(conditions, apply_only_where_a_part_touches_its_whole) {
    box const cells{0, 9, 0, 7, 0, 2};
    walled<TypeParam> fields{{}, cells.grown(2, 2, 1)};
    auto const part = [&](box bounds) { return domain_of(bounds).within(domain_of(cells)); };

    fields.fill(part({3, 5, 2, 4, 0, 2}));
    EXPECT_TRUE(holds(fields.u, fields.all, ramp) && holds(fields.v, fields.all, ramp));

    for (auto const [x0, x1] : {std::array{0, 3}, std::array{3, 5}, std::array{5, 9}})
        for (auto const [y0, y1] : {std::array{4, 7}, std::array{0, 2}, std::array{2, 4}})
            fields.fill(part({x0, x1, y0, y1, 0, 2}));
    fields.expect_filled(cells);
}

TYPED_TEST(conditions, refuse_before_filling_any_field) {
    box const cells{0, 9, 0, 7, 0, 2};
    walled<TypeParam> fields{{}, cells.grown(2, 2, 1)};
    auto const fill = [&](box part, box whole) { fields.fill(domain_of(part).within(domain_of(whole))); };
    EXPECT_TRUE(is_refused([&] { fill({0, 9, 0, 7, 0, 1}, cells); }, {"periodic(k)", "[0, 2)", "[0, 1)"}));
    EXPECT_TRUE(is_refused([&] { fill({0, 1, 0, 7, 0, 2}, cells); }, {"field 1 \"u\"", "2 points", "wider part"}));
    box const tall{0, 9, 0, 9, 0, 2};
    EXPECT_TRUE(is_refused([&] { fill(tall, tall); }, {"field 2 \"v\"", "[0, 10) along j", "[-2, 9)"}));
    auto const twice = [&] {
        iso::fill_halo(fields.backend, domain_of(cells), iso::halo(iso::into(fields.u), iso::even_mirror(i)),
                       iso::halo(iso::into(fields.u), iso::even_mirror(j)));
    };
    EXPECT_TRUE(is_refused(twice, {"field 1 \"u\" overlaps field 2 \"u\""}));
    fields.expect_untouched();
}

#ifndef __CUDACC__
TEST(launches_of_a_fill, are_one_for_each_dimension_with_a_point_to_write) {
    box const cells{0, 9, 0, 7, 0, 2};
    int launches = 0;
    walled<counting_backend> fields{{&launches}, cells.grown(2, 2, 1)};
    for (box const empty : empty_boxes(cells)) fields.fill(domain_of(empty));
    fill_with_nines<double>(fields.backend, cells, cells);
    EXPECT_EQ(launches, 0);
    fill_with_nines<double>(fields.backend, cells, cells.grown(0, 1));
    EXPECT_EQ(launches, 1);
    fields.fill(domain_of(cells));
    EXPECT_EQ(launches, 4);
    fields.expect_filled(cells);
}
#endif

}  // namespace tests::built_in_conditions
