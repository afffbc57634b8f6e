// The functions of stencil bodies also take plain numbers. language/maths_test.cpp runs them on fields.
#include <cmath>
#include <cstdint>
#include <limits>

#include "support/fields.hpp"

namespace tests::plain_maths {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

TEST(plain_numbers, choose) {
    EXPECT_EQ(iso::where(true, 1, 2.5), 1);
    EXPECT_EQ(iso::where(false, 1, 2.5), 2.5);
    EXPECT_EQ(iso::min(3, -1, 2), -1);
    EXPECT_EQ(iso::max(3.0, -1.0, 4.5), 4.5);
    EXPECT_EQ(iso::clamp(7, 0, 5), 5);
    EXPECT_EQ(iso::clamp(-7.0, 0, 5), 0);
}

TEST(plain_numbers, min_max_and_clamp_keep_a_nan_from_any_operand) {
    EXPECT_TRUE(iso::isnan(iso::min(1.0, not_a_number)));
    EXPECT_TRUE(iso::isnan(iso::max(0, not_a_number, 2)));
    EXPECT_TRUE(iso::isnan(iso::clamp(not_a_number, 0, 1)));
    EXPECT_TRUE(iso::isnan(iso::clamp(0.5, not_a_number, 1)));
    EXPECT_TRUE(iso::isnan(iso::clamp(0.5, 0, not_a_number)));
    EXPECT_TRUE(iso::isnan(iso::min(not_a_number, 1.0)));
    EXPECT_TRUE(iso::isnan(iso::max(not_a_number, 1.0)));
}

TEST(plain_numbers, cast_truncates_and_saturates) {
    EXPECT_EQ(iso::cast<int>(-2.9), -2);
    EXPECT_EQ(iso::cast<int>(1e30), std::numeric_limits<int>::max());
    EXPECT_EQ(iso::cast<std::uint8_t>(-1.0), 0);
    EXPECT_EQ(iso::cast<std::int64_t>(not_a_number), 0);
}

TEST(plain_numbers, have_the_usual_functions) {
    EXPECT_EQ(iso::abs(-3), 3);
    EXPECT_EQ(iso::sqrt(2), std::sqrt(2.0));
    EXPECT_EQ(iso::round(-2.5), -3);
    EXPECT_DOUBLE_EQ(iso::exp(0.3), std::exp(0.3));
    EXPECT_DOUBLE_EQ(iso::pow(1.5, 3), 3.375);
    EXPECT_FLOAT_EQ(iso::atan2(1.0F, -2.0F), std::atan2(1.0F, -2.0F));
}

static_assert(std::is_same_v<decltype(iso::log(2.0F)), float> && std::is_same_v<decltype(iso::pow(2.0F, 2)), float>);
static_assert(std::is_same_v<decltype(iso::pow(2.0F, 2.0)), double> && std::is_same_v<decltype(iso::sqrt(2)), double>);
static_assert(std::is_same_v<decltype(iso::cast<int>(iso::floor(iso::log(9.0)))), int>);
static_assert(std::is_same_v<decltype(iso::isnan(iso::exp(1.0))), bool>);
static_assert(iso::pow(10, -2) == 0.01);
static_assert(iso::pow(2, -4) == 0.0625 && iso::sqrt(2.25) == 1.5 && iso::floor(-0.5) == -1 && iso::fmod(7, 4) == 3);

}  // namespace tests::plain_maths
