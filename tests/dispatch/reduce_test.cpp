// Reductions over everything and over chosen dimensions.
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/allocations.hpp"
#include "support/matrices.hpp"
#include "support/refusal.hpp"

namespace tests::reductions {

namespace op = iso::op;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr iso::tuple extremes(op::min, op::max, op::argmin, op::argmax);

inline constexpr iso::stencil tests_of = [](auto u, auto mask) {
    return iso::tuple(u() > 249, u() >= 1, mask() && u() > 9);
};
inline constexpr auto of_sums = [](auto u) { return average(running_sum<k>(u)); };

inline auto backwards(box b) { return iso::domain{k.range(b.z0, b.z1), j.range(b.y0, b.y1), i.range(b.x0, b.x1)}; }

inline number sum_of(formula const& f, box bounds) {
    number sum = 0;
    bounds.for_each([&](int x, int y, int z) { sum += f(x, y, z); });
    return sum;
}

BACKEND_SUITE(reduce);

TYPED_TEST(reduce, adds_every_point_once_and_the_initial_value_once) {
    std::size_t n = 0;
    for (box const inner : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        auto const u = make<float>(backend, inner.grown(1, 1), whole_numbers(1));
        double const got = iso::reduce<identity>(backend, domain_of(inner), op::sum.from(0.5), u);
        ASSERT_EQ(got, sum_of(whole_numbers(1), inner) + 0.5) << inner;
    }
}

TYPED_TEST(reduce, accumulates_in_another_type) {
    TypeParam const backend;
    box const all{0, 1 << 12, 0, 1 << 12, 0, 2};
    auto ones = iso::make_field<float>(backend, domain_of(all));
    iso::copy(backend, iso::into(ones), 1);
    EXPECT_EQ(iso::reduce<identity>(backend, domain_of(all), op::sum.from(0.0), ones), 33554432);
    EXPECT_EQ(allocations_in([&] { iso::reduce<identity>(backend, domain_of(all), op::sum.from(0.0), ones); }), 0);
}

TYPED_TEST(reduce, keeps_the_order_of_the_domain_whatever_the_layout) {
    std::size_t n = 0;
    for (box const all : {box{0, 1, 0, 1, 0, 1}, box{0, 33, 0, 1, 0, 1}, box{0, 3, 0, 2, 0, 171},
                          box{0, 2, 0, 5, 0, 700}, box{-1, 130, 0, 61, 0, 9}}) {
        auto const backend = varied<TypeParam>(n++);
        auto const u = make<int>(backend, all, whole_numbers(1));
        matrix want = first_factor;
        for (int x = all.x0; x < all.x1; ++x)
            for (int y = all.y0; y < all.y1; ++y)
                for (int z = all.z0; z < all.z1; ++z) want = times_that_of(want, whole_numbers(1)(x, y, z));
        auto const [a, b, c, d] = iso::reduce<as_matrix>(backend, backwards(all), op::fold<times>(first_factor), u);
        EXPECT_TRUE(a == want.get<0>() && b == want.get<1>() && c == want.get<2>() && d == want.get<3>()) << all;
    }
}

TYPED_TEST(reduce, finds_extremes_and_their_earliest_places) {
    TypeParam const backend;
    box const all{-5, 290, 0, 37, 2, 11};
    auto const of = [&](formula const& values, box where) {
        return iso::reduce<identity>(backend, backwards(where), extremes, make(backend, all, values));
    };
    auto const is_at = [](auto place, int x, int y, int z) {
        return place && place[i] == x && place[j] == y && place[k] == z;
    };
    // Of the tied points, the first in memory is not the first of the domain.
    auto const marks = [](int x, int y, int z) { return (x == 7 && z == 9 && y > 30) || (x == 200 && z == 3); };
    {
        auto const [least, most, low, high] = of(
            [&](int x, int y, int z) {
                return marks(x, y, z) ? -1 : x == 289 && y == 36 ? -900 : -2 - noise(1)(x, y, z);
            },
            all);
        EXPECT_TRUE(least == -900 && most == -1 && is_at(low, 289, 36, 2) && is_at(high, 7, 31, 9));
    }
    {
        auto const [least, most, low, high] =
            of([&](int x, int y, int z) { return marks(x, y, z) ? NAN : ramp(x, y, z); }, all);
        EXPECT_TRUE(std::isnan(least) && std::isnan(most) && is_at(low, 7, 31, 9) && is_at(high, 7, 31, 9));
    }
    for (double const same : {0.0, -infinity}) {
        auto const [least, most, low, high] = of([&](int, int, int) { return same; }, all);
        EXPECT_TRUE(least == same && most == same && is_at(low, -5, 0, 2) && is_at(high, -5, 0, 2));
    }
    {
        auto const [least, most, low, high] = of([&](int x, int y, int z) { return marks(x, y, z) ? -0.0 : 0.0; }, all);
        EXPECT_TRUE(std::signbit(least) && !std::signbit(most) && is_at(low, -5, 0, 2));
    }
    for (box const empty : empty_boxes(all)) {
        auto const [least, most, low, high] = of(ramp, empty);
        EXPECT_TRUE(least == infinity && most == -infinity && !low && !high) << empty;
    }
}

TYPED_TEST(reduce, gives_each_result_its_operation) {
    TypeParam const backend;
    for (box const all : {box{0, 2, 0, 2, 0, 1}, box{0, 67, 0, 45, 0, 13}}) {
        formula const values = whole_numbers(1);
        auto const mask = [](int x, int y, int z) { return noise(2)(x, y, z) < 0.3; };
        auto const [any, every, count] =
            iso::reduce<tests_of>(backend, domain_of(all), iso::tuple(op::any, op::all, op::sum),
                                  make(backend, all, values), make<bool>(backend, all, mask));
        EXPECT_EQ(any, sum_of([&](int x, int y, int z) { return values(x, y, z) > 249; }, all) > 0);
        EXPECT_EQ(every, sum_of([&](int x, int y, int z) { return values(x, y, z) < 1; }, all) == 0);
        EXPECT_EQ(count, sum_of([&](int x, int y, int z) { return mask(x, y, z) && values(x, y, z) > 9; }, all));
    }
}

TYPED_TEST(reduce, takes_a_program_with_a_scan_into_a_field_without_waiting) {
    TypeParam const backend;
    box const all{0, 70, 0, 9, 0, 12};
    auto total = iso::make_field<double>(backend, iso::domain{});
    auto const u = make(backend, all.grown(1, 1), whole_numbers(1));
    iso::reduce<of_sums>(backend, domain_of(all), iso::into(total), op::sum, u);
    auto out = make(backend, all);
    iso::run<identity>(backend, domain_of(all), iso::into(out), total);
    formula const s = running_sum_of(whole_numbers(1), 0);
    number const want = sum_of(
        [&](int x, int y, int z) { return (s(x - 1, y, z) + s(x + 1, y, z) + s(x, y - 1, z) + s(x, y + 1, z)) / 4; },
        all);
    EXPECT_TRUE(holds(out, all, [&](int, int, int) { return want; }));

    auto const refused = [&] { iso::reduce<of_sums>(backend, u.bounds(), iso::into(total), op::sum, u); };
    EXPECT_TRUE(is_refused(refused, {previous_line(), "input 1"}));
}

TYPED_TEST(reduce, over_chosen_dimensions) {
    std::size_t n = 0;
    for (box const all : {box{0, 1, 0, 1, 0, 1}, box{-1, 6, 0, 3, 0, 9000}, box{1, 4200, 0, 5, 0, 3},
                          box{0, 131, 0, 90, -2, 9}, box{0, 4, 0, 3, 5, 5}, box{3, 1, 0, 3, 0, 2}}) {
        auto const backend = varied<TypeParam>(n++);
        auto const u = make(backend, all.empty() ? box{} : all, whole_numbers(1));
        auto const where = domain_of(all);

        auto zonal = iso::make_field<double>(backend, iso::domain{k.range(all.z0, all.z1), j.range(all.y0, all.y1)});
        iso::reduce<identity>(backend, where, iso::into(zonal), op::sum.from(3.0), u);
        EXPECT_TRUE(elements_along(zonal, j, k).holds({all.y0, all.y1, all.z0, all.z1, 0, 1}, [&](int y, int z, int) {
            return 3 + sum_of(whole_numbers(1), {all.x0, all.x1, y, y + 1, z, z + 1});
        })) << all;

        iso::domain const plane{i.range(all.x0, all.x1), j.range(all.y0, all.y1)};
        box const ground{all.x0, all.x1, all.y0, all.y1, 0, 1};
        auto sums = iso::make_field<float>(backend, plane);
        auto levels = iso::make_field<int>(backend, plane);
        iso::reduce<identity>(backend, where, iso::into(sums, levels), iso::tuple(op::exact_sum, op::argmax), u);
        EXPECT_TRUE(elements_along(sums, i, j).holds(ground, [&](int x, int y, int) {
            return sum_of(whole_numbers(1), {x, x + 1, y, y + 1, all.z0, all.z1});
        })) << all;
        EXPECT_TRUE(elements_along(levels, i, j).holds(ground, [&](int x, int y, int) {
            int best = all.z0;
            for (int z = all.z0; z < all.z1; ++z)
                if (whole_numbers(1)(x, y, z) > whole_numbers(1)(x, y, best)) best = z;
            return all.empty() ? std::numeric_limits<int>::min() : best;
        })) << all;
    }
}

TYPED_TEST(reduce, is_refused_with_the_callers_line) {
    TypeParam const backend;
    auto const u = make<float>(backend, {0, 4, 0, 4, 0, 4}, ramp, "u");
    auto const refused = [&] { iso::reduce<identity>(backend, domain_of({0, 5, 0, 4, 0, 4}), op::sum.from(0.0), u); };
    EXPECT_TRUE(is_refused(refused, {previous_line(), "\"u\"", "[0, 5)"}));
}

}  // namespace tests::reductions
