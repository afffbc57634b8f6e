// Every other test trusts these helpers, so they must fail when they should.
#include <limits>
#include <new>
#include <vector>

#include "support/allocations.hpp"
#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::helpers {

struct comparison : testing::Test {
    comparison() {
        array.fill([&](int x, int y, int z) { return inner.contains(x, y, z) ? ramp(x, y, z) : sentinel(x, y, z); });
    }

    box inner{0, 3, 0, 2, 0, 4};
    std::vector<double> data = std::vector<double>(32);
    elements array{data.data(), box{-1, 3, 0, 2, 0, 4}, {1, 4, 8}};
};

TEST_F(comparison, passes_on_the_right_values) {
    EXPECT_EQ(data.back(), 30102);
    EXPECT_TRUE(array.holds(inner, ramp));
}

TEST_F(comparison, fails_on_one_wrong_value_in_the_last_level) {
    data.back() += 1e-6;
    EXPECT_FALSE(array.holds(inner, ramp));
    EXPECT_FALSE(array.holds(inner, ramp, 1e-12));
    EXPECT_TRUE(array.holds(inner, ramp, 1e-9));
}

TEST_F(comparison, fails_on_a_nan_or_an_infinity_whatever_the_tolerance) {
    auto const infinite = [](int, int, int) { return std::numeric_limits<number>::infinity(); };
    EXPECT_FALSE(array.holds(inner, infinite, 1e9));
    data.back() = std::numeric_limits<double>::quiet_NaN();
    EXPECT_FALSE(array.holds(inner, ramp, 1e9));
}

TEST_F(comparison, fails_on_a_write_outside_the_domain_whatever_the_tolerance) {
    data.front() += 1e-9;
    EXPECT_FALSE(array.holds(inner, ramp, 1e9));
}

TEST_F(comparison, fails_on_a_domain_that_the_array_does_not_cover) {
    EXPECT_FALSE(array.holds(inner.grown(0, 1), ramp));
}

TEST(foreign_array, notices_a_write_between_its_elements) {
    foreign<> const array({0, 3, 0, 2, 0, 2}, {.steps = {2, 1, 1}}, ramp);
    EXPECT_TRUE(array.gaps_are_untouched());
    array.view.origin()[1] = 0;
    EXPECT_FALSE(array.gaps_are_untouched());
}

TEST(noise_formula, varies_along_every_axis_and_with_the_seed) {
    formula const value = noise(1);
    for (number const other : {value(1, 0, 0), value(0, 1, 0), value(0, 0, 1), noise(2)(0, 0, 0)})
        EXPECT_NE(value(0, 0, 0), other);
}

TEST(refusal_check, fails_on_an_accepted_call_or_a_missing_word) {
    auto const call = [] { iso::make_field<double>(iso::naive{}, domain_of({0, 1 << 30, 0, 1 << 30, 0, 1 << 30})); };
    EXPECT_TRUE(is_refused(call));
    EXPECT_FALSE(is_refused(call, {"no such words"}));
    EXPECT_FALSE(is_refused([] {}));
}

TEST(allocation_counter, sees_plain_and_aligned_allocations) {
    EXPECT_EQ(allocations_in([] { operator delete[](operator new[](8)); }), 1);
    constexpr std::align_val_t wide{256};
    EXPECT_EQ(allocations_in([] { operator delete(operator new(8, wide, std::nothrow), wide); }), 1);
}

}  // namespace tests::helpers
