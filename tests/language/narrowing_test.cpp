// No state, sum or output silently loses a value that is too wide for it.
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::narrowing {

constexpr box inner{-3, 34, 1, 4, -2, 9};
constexpr number not_a_number = std::numeric_limits<number>::quiet_NaN();

BACKEND_SUITE(narrowing);

/// The count starts as a bool, and the sum as a float. The third widens only once the sum has.
inline constexpr auto count_and_sum = iso::scan(
    iso::forward(k), [](auto top, auto) { return iso::tuple(top() > 100, top(), top()); },
    [](auto below, auto top, auto step) {
        auto const [count, sum, earlier] = below;
        return iso::tuple(count + (top() > 100), sum + step(), sum);
    });

TYPED_TEST(narrowing, a_scan_takes_the_widest_type_of_its_bodies) {
    TypeParam const backend;
    formula const top = whole_numbers(1);
    formula const step = [](int x, int y, int z) { return 0x1p-30 * whole_numbers(2)(x, y, z); };
    auto count = make<std::int8_t>(backend, inner);
    auto sum = make(backend, inner);
    auto earlier = make(backend, inner);
    iso::run<count_and_sum>(backend, domain_of(inner), iso::into(count, sum, earlier), make<float>(backend, inner, top),
                            make(backend, inner, step));
    auto const total = [&](int x, int y, int z) {
        return top(x, y, inner.z0) + running_sum_of(step, inner.z0 + 1)(x, y, z);
    };
    EXPECT_TRUE(holds(count, inner, running_sum_of([&](int x, int y, int z) { return top(x, y, z) > 100; }, inner.z0)));
    EXPECT_TRUE(holds(sum, inner, total));
    EXPECT_TRUE(holds(earlier, inner, [&](int x, int y, int z) { return total(x, y, z - 1); }));
}

inline constexpr iso::stencil sum_at_sea = [](auto u) {
    auto sum = iso::zero_like(u);
    for (int const n : {1, 2}) sum += iso::where(iso::isnan(u(i + n)), 0, u(i + n));
    return sum;
};
static_assert(iso::reach<sum_at_sea, 0>.lo(i) == 1);

TYPED_TEST(narrowing, zero_like_is_zero_where_its_field_is_nan) {
    TypeParam const backend;
    formula const sea = [](int x, int y, int z) { return (x + y + z) % 3 == 0 ? 0 : whole_numbers(1)(x, y, z); };
    auto const u = make<float>(backend, inner.grown(2, 0),
                               [&](int x, int y, int z) { return sea(x, y, z) == 0 ? not_a_number : sea(x, y, z); });
    auto out = make<float>(backend, inner);
    iso::run<sum_at_sea>(backend, domain_of(inner), iso::into(out), u);
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) { return sea(x + 1, y, z) + sea(x + 2, y, z); }));
}

inline constexpr iso::stencil over_area = [](auto u, auto dx) { return u() / (dx() * dx()); };

TYPED_TEST(narrowing, the_square_of_a_plain_integer_does_not_wrap) {
    TypeParam const backend;
    auto out = make(backend, inner);
    iso::run<over_area>(backend, domain_of(inner), iso::into(out), make(backend, inner, ramp), 1 << 17);
    EXPECT_TRUE(holds(out, inner, [](int x, int y, int z) { return 0x1p-34 * ramp(x, y, z); }));
}

TYPED_TEST(narrowing, floats_add_up_in_double) {
    TypeParam const backend;
    box const tall{0, 5, 0, 2, 0, 30000};
    formula const warm = [](int x, int y, int z) { return float(288 + noise(1)(x, y, z)); };
    auto const u = make<float>(backend, tall, warm);
    number total = 0;
    tall.for_each([&](int x, int y, int z) { total += warm(x, y, z); });
    EXPECT_EQ(iso::reduce<identity>(backend, domain_of(tall), iso::op::sum, u), float(total));

    auto sums = make<float>(backend, tall);
    iso::inclusive_prefix<identity>(backend, domain_of(tall), k, iso::into(sums), iso::op::sum, u);
    table const found = elements_of(sums).read();
    total = 0;
    for (int z = 0; z < tall.z1; ++z) ASSERT_EQ(found(3, 1, z), float(total += warm(3, 1, z))) << z;
}

inline constexpr iso::stencil wrapped = [](auto n) { return iso::cast<std::int8_t>(n()); };
inline constexpr iso::stencil shifted = [](auto x, auto by) { return x() + by(); };

TYPED_TEST(narrowing, a_run_stores_an_integer_only_where_it_fits) {
    TypeParam const backend;
    auto out = make<std::int8_t>(backend, inner, sentinel, "out");
    auto const shift = [&](int by) {
        iso::run<shifted>(backend, domain_of(inner), iso::into(out), iso::position(i), by);
    };
    auto const wide = make<int>(backend, inner, whole_numbers(1));
    EXPECT_TRUE(is_refused([&] { shift(95); }, {"output 1 \"out\"", "-128 to 127", "from 92 to 128"}));
    EXPECT_TRUE(is_refused([&] { shift(-126); }, {"from -129 to -93"}));
    EXPECT_TRUE(is_refused([&] { iso::copy(backend, iso::into(out), 200); }, {"is given 200"}));
    EXPECT_TRUE(is_refused([&] { iso::copy(backend, iso::into(out), wide); }, {"isotach::cast"}));
    EXPECT_TRUE(is_untouched(out));

    shift(94);
    EXPECT_TRUE(holds(out, inner, [](int x, int, int) { return x + 94; }));
    iso::run<wrapped>(backend, domain_of(inner), iso::into(out), wide);
    EXPECT_TRUE(holds(out, inner, [](int x, int y, int z) { return std::int8_t(int(whole_numbers(1)(x, y, z))); }));
}

inline constexpr iso::stencil own_index = [](auto, auto x) { return 100 * x(); };

TYPED_TEST(narrowing, a_fill_stores_an_integer_only_where_it_fits) {
    TypeParam const backend;
    auto out = make<std::uint8_t>(backend, inner.grown(1, 0));
    auto const fill = [&](auto condition) { iso::fill_halo(backend, domain_of(inner), iso::into(out), condition); };
    EXPECT_TRUE(is_refused([&] { fill(iso::constant(i, -1)); }, {"0 to 255", "is given -1"}));
    EXPECT_TRUE(
        is_refused([&] { fill(iso::computed<own_index>(iso::upper(i), iso::position(i))); }, {"is given 3400"}));
    EXPECT_TRUE(is_untouched(out));
}

TYPED_TEST(narrowing, a_reduction_stores_an_integer_only_where_it_fits) {
    TypeParam const backend;
    auto const u = make<std::uint8_t>(backend, {0, 300, 0, 1, 0, 1}, [](int x, int, int) { return x == 120 ? 9 : 1; });
    auto out = iso::make_field<std::int8_t>(backend, iso::domain{j.range(0, 1), k.range(0, 1)});
    auto const reduce = [&](int points, auto op) {
        iso::reduce<identity>(backend, domain_of({0, points, 0, 1, 0, 1}), iso::into(out), op, u);
    };
    EXPECT_TRUE(is_refused([&] { reduce(129, iso::op::argmax); }, {"-128 to 127", "from 0 to 128"}));
    EXPECT_TRUE(is_refused([&] { reduce(2, iso::op::sum); }, {"-128 to 127"}));
    reduce(128, iso::op::argmax);
    EXPECT_EQ(elements_along(out, j, k).read()(0, 0, 0), 120);
}

}  // namespace tests::narrowing
