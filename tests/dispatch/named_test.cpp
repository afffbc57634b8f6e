// Named arguments go to the parameters that declare them, in any order.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::names {

using iso::arg;

inline constexpr iso::stencil both_ways = [](auto u, auto v, auto dt) { return iso::tuple(u() - dt() * v(), u() / 2); };
inline constexpr auto step = iso::named(iso::writes<"moved", "half">, iso::reads<"u", "v", "dt">, both_ways);

inline constexpr auto lift =
    iso::named(iso::reads<"by">, iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto u, auto by) {
                   for (int const z : levels) u[z] += by();
               }));

/// Gives each input a weight of its own.
inline constexpr iso::stencil weigh = [](auto... inputs) {
    int weight = 0;
    auto sum = 0.0 * (inputs() + ...);
    ((sum += ++weight * inputs()), ...);
    return sum;
};
#define ISOTACH_TEST_TEN(each, tens)                                                                         \
    each(tens##0), each(tens##1), each(tens##2), each(tens##3), each(tens##4), each(tens##5), each(tens##6), \
        each(tens##7), each(tens##8), each(tens##9)
#define ISOTACH_TEST_NAME(n) "q" #n
#define ISOTACH_TEST_GIVE(n) arg<"q" #n> = n
inline constexpr auto forty =
    iso::named(iso::reads<ISOTACH_TEST_TEN(ISOTACH_TEST_NAME, 1), ISOTACH_TEST_TEN(ISOTACH_TEST_NAME, 2),
                          ISOTACH_TEST_TEN(ISOTACH_TEST_NAME, 3), ISOTACH_TEST_TEN(ISOTACH_TEST_NAME, 4)>,
               weigh);

BACKEND_SUITE(named);

TYPED_TEST(named, arguments_come_in_any_order_or_by_position) {
    TypeParam const backend;
    box const all{0, 9, 0, 5, 0, 3};
    auto const u = make(backend, all, ramp);
    auto const v = make(backend, all, whole_numbers(1), "v");
    auto moved = make(backend, all);
    auto half = make(backend, all);
    auto const want = [](int x, int y, int z) { return ramp(x, y, z) - 3 * whole_numbers(1)(x, y, z); };
    iso::run<step>(backend, domain_of(all), iso::into(arg<"half"> = half, arg<"moved"> = moved), arg<"dt"> = 3.0,
                   arg<"v"> = v, arg<"u"> = u);
    EXPECT_TRUE(holds(moved, all, want) && holds(half, all, [](int x, int y, int z) { return ramp(x, y, z) / 2; }));
    iso::run<step>(backend, domain_of(all), iso::into(half, moved), u, v, 3.0);
    EXPECT_TRUE(holds(half, all, want));
    iso::run<lift>(backend, domain_of(all), iso::into(half), arg<"by"> = 2.0);
    EXPECT_TRUE(holds(half, all, [&](int x, int y, int z) { return want(x, y, z) + 2; }));

    auto const wide = domain_of(all.grown(1, 0));
    auto const refused = [&] { iso::run<step>(backend, wide, iso::into(moved, half), u, v, 3.0); };
    EXPECT_TRUE(is_refused(refused, {previous_line(), "output 1"}));
}

TYPED_TEST(named, serves_forty_inputs_of_a_reduction) {
    double want = 0;
    for (int n = 1; n <= 40; ++n) want += n * (n + 9);
    EXPECT_EQ(iso::reduce<forty>(TypeParam{}, iso::domain{}, iso::op::sum, ISOTACH_TEST_TEN(ISOTACH_TEST_GIVE, 3),
                                 ISOTACH_TEST_TEN(ISOTACH_TEST_GIVE, 1), ISOTACH_TEST_TEN(ISOTACH_TEST_GIVE, 4),
                                 ISOTACH_TEST_TEN(ISOTACH_TEST_GIVE, 2)),
              want);
}

}  // namespace tests::names
