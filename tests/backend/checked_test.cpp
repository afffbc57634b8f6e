// What the checked backend finds in programs, and what it must let pass.
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::checked_programs {

using checked = iso::checked<tuned_backend>;
constexpr box inner{-3, 140, 2, 41, 0, 5};

/// A field of which only `written` has ever been written.
template <class T = double>
auto partly_written(box bounds, box written, char const* name, formula const& value = ramp) {
    auto field = iso::make_field<T>(checked{}, domain_of(bounds), name);
    elements_of(iso::view(field, domain_of(written))).fill(value);
    return field;
}

/// `value`, except at one point.
inline formula but_at(int at_x, int at_y, int at_z, number other, formula const& value = ramp) {
    return [=](int x, int y, int z) { return x == at_x && y == at_y && z == at_z ? other : value(x, y, z); };
}

inline constexpr int jump_line = __LINE__ + 1;
inline constexpr iso::stencil jump = [](auto q, auto n) { return q(j + 1, i + iso::bounded<-2, 2>(n())); };
inline constexpr auto late_jump = [](auto q, auto n) { return increment(jump(increment(q), n)); };

TEST(checked, names_an_offset_beyond_its_bounds_and_writes_nothing) {
    auto const q = make(checked{}, inner.grown(2, 1), ramp, "q");
    auto const offsets = [](int x, int y, int z) { return (x + y + z + 10) % 5 - 2; };
    auto n = make<int>(checked{}, inner, but_at(130, 40, 4, -9, but_at(7, 9, 3, 1000000000, offsets)));
    auto out = make(checked{}, inner);
    auto const run = [&] { iso::run<late_jump>(checked{}, domain_of(inner), iso::into(out), q, n); };
    std::string const caller = previous_line();
    EXPECT_TRUE(is_refused(
        run, {caller, "stage 1 (", "checked_test.cpp:" + std::to_string(jump_line) + ")", "at i = 7, j = 9, k = 3,",
              "the result of stage 0", "i = 1000000007, j = 10, k = 3", "[5, 10) along i"}));
    EXPECT_TRUE(is_untouched(out));

    elements_of(n).fill(offsets);
    run();
    EXPECT_TRUE(holds(out, inner, [&](int x, int y, int z) { return ramp(x + offsets(x, y, z), y + 1, z) + 2; }));
}

TEST(checked, names_a_halo_that_was_never_written) {
    auto u = partly_written(inner.grown(2, 2), inner, "u");
    auto out = make(checked{}, inner);
    auto const run = [&] { iso::run<two_averages>(checked{}, domain_of(inner), iso::into(out), u); };
    EXPECT_TRUE(is_refused(run, {"stage 0", "at i = -3, j = 1, k = 0, reads input 1 \"u\"", "never written"}));
    iso::fill_halo(checked{}, domain_of(inner), iso::into(u), iso::periodic(i));
    EXPECT_TRUE(is_refused(run, {"input 1 \"u\"", "j = 1,", "never written"}));
    EXPECT_TRUE(is_untouched(out));
    iso::fill_halo(checked{}, domain_of(inner), iso::into(u), iso::periodic(i), iso::periodic(j));
    EXPECT_NO_THROW(run());
}

TEST(checked, ignores_corners_that_reach_no_result) {
    auto u = iso::make_field<double>(checked{}, domain_of(inner.grown(2, 2)));
    for (box const part : {inner.grown(2, 0), inner.grown(1, 1), inner.grown(0, 2)})
        elements_of(iso::view(u, domain_of(part))).fill(ramp);
    auto out = make(checked{}, inner);
    iso::run<two_averages>(checked{}.stopping_at_nan(), domain_of(inner), iso::into(out), u);
    EXPECT_TRUE(holds(out, inner, ramp));
}

inline constexpr iso::stencil fluxes = [](auto u) { return iso::tuple(u(i + 1) * u(), u(j + 1) * u()); };
inline constexpr iso::stencil divergence = [](auto x, auto y) { return x() - x(i - 1) + y() - y(j - 1); };
inline constexpr auto flux_form = [](auto u) {
    auto const [x, y] = fluxes(u);
    return divergence(x, y);
};

TEST(checked, follows_each_result_of_a_stage_by_itself) {
    auto u = partly_written(inner.grown(1, 1), inner.grown(1, 0), "u");
    auto out = make(checked{}, inner);
    auto const run = [&] { iso::run<flux_form>(checked{}, domain_of(inner), iso::into(out), u); };
    EXPECT_TRUE(is_refused(run, {"stage 0", "\"u\" at i = -3, j = 1, k = 0"}));
    elements_of(iso::view(u, domain_of(inner.grown(0, 1)))).fill(ramp);
    run();
    EXPECT_TRUE(holds(out, inner, [](int x, int y, int z) { return 202 * ramp(x, y, z); }));
}

TEST(checked, stops_at_an_infinity_that_a_store_makes) {
    auto const u = make(checked{}, inner, but_at(4, 5, 1, 1e39));
    auto out = make<float>(checked{}, inner);
    EXPECT_TRUE(
        is_refused([&] { iso::run<identity>(checked{}.stopping_at_nan(), domain_of(inner), iso::into(out), u); },
                   {"at i = 4, j = 5, k = 1, makes an infinity"}));
}

TEST(checked, lets_a_copy_carry_unwritten_elements_along) {
    box const low{-3, 140, 2, 41, 0, 4};
    auto const u = partly_written(inner, low, "u");
    auto v = make(checked{}, inner, sentinel, "v");
    iso::copy(checked{}, iso::into(v), u);
    EXPECT_EQ(iso::reduce<identity>(checked{}, domain_of(low), iso::op::max, v), ramp(139, 40, 3));
    EXPECT_TRUE(is_refused([&] { iso::reduce<identity>(checked{}, domain_of(inner), iso::op::max, v); },
                           {"\"v\" at i = -3, j = 2, k = 4", "never written"}));
}

inline constexpr iso::stencil mixed = [](auto a, auto b, auto c) { return iso::where(c(), a(), b()); };

TEST(checked, finds_unwritten_floats_integers_and_truths) {
    box const most{-3, 139, 2, 41, 0, 5};
    auto out = make(checked{}, inner);
    for (int lacking = 1; lacking <= 3; ++lacking) {
        auto const a = partly_written<float>(inner, lacking == 1 ? most : inner, "a");
        auto const b = partly_written<std::int64_t>(inner, lacking == 2 ? most : inner, "b");
        auto const c = partly_written<bool>(inner, lacking == 3 ? most : inner, "c");
        EXPECT_TRUE(is_refused([&] { iso::run<mixed>(checked{}, domain_of(inner), iso::into(out), a, b, c); },
                               {"input " + std::to_string(lacking), "at i = 139, j = 2, k = 0, which was never"}));
    }
}

/// Each level's share of its column's total, and of the value on level `n`.
inline constexpr iso::stencil ratio = [](auto a, auto total, auto one) { return a() / total() + one(); };
inline constexpr auto shares = [](auto u, auto v, auto n) {
    return ratio(u, iso::last_level(k, running_sum<k>(u)), iso::at_level(k, n, v));
};

struct checked_columns_of_stages : testing::Test {
    formula positive = [](int x, int y, int z) { return 1 + ramp(x, y, z); };
    decltype(make(checked{}, inner)) u = make(checked{}, inner, positive, "u");
    decltype(u) v = partly_written(inner, {-3, 140, 2, 41, 0, 4}, "v");
    decltype(u) out = make(checked{}, inner);

    void run(checked const& backend, int level) {
        iso::run<shares>(backend, domain_of(inner), iso::into(out), u, v, level);
    }
};

TEST_F(checked_columns_of_stages, follows_levels_that_are_chosen_at_run_time) {
    EXPECT_TRUE(is_refused([&] { run({}, 5); }, {"input 2 \"v\"", "[5, 6) along k", "[0, 5)"}));
    EXPECT_TRUE(
        is_refused([&] { run({}, 4); }, {"stage 1", "at i = -3, j = 2, k = 0,", "\"v\" at i = -3, j = 2, k = 4"}));
    run(checked{}.stopping_at_nan(), 3);
    auto const expected = [&](int x, int y, int z) {
        return positive(x, y, z) / running_sum_of(positive, 0)(x, y, 4) + ramp(x, y, 3);
    };
    EXPECT_TRUE(holds(out, inner, expected, rounding<double>));
}

TEST_F(checked_columns_of_stages, stops_at_the_first_stage_that_is_not_finite) {
    auto const stopping = checked{}.stopping_at_nan();
    elements_of(u).fill([&](int x, int y, int z) { return x == 5 && y == 6 ? 0 : positive(x, y, z); });
    EXPECT_TRUE(is_refused([&] { run(stopping, 0); }, {"stage 1", "at i = 5, j = 6, k = 0,", "makes a NaN"}));

    elements_of(u).fill(but_at(9, 30, 1, 1e308, but_at(9, 30, 2, 1e308, positive)));
    EXPECT_TRUE(is_refused([&] { run(stopping, 0); }, {"stage 0", "at i = 9, j = 30, k = 2,", "makes an infinity"}));

    elements_of(u).fill(but_at(100, 3, 3, std::numeric_limits<number>::quiet_NaN(), positive));
    EXPECT_TRUE(
        is_refused([&] { run(stopping, 0); }, {"stage 0", "\"u\" at i = 100, j = 3, k = 3, which holds a NaN"}));
    EXPECT_TRUE(is_untouched(out));
    run({}, 0);
    EXPECT_TRUE(std::isnan(elements_of(out).read()(100, 3, 0)));
}

}  // namespace tests::checked_programs
