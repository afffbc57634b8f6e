// The stated error bounds and C's special values, against long double. perftests/accuracy/ measures with mpmath.
#include <limits>

#include "reproducible/same_bits.hpp"

namespace tests::inexact {

template <class T>
void expect_within_bounds() {
    if (std::numeric_limits<long double>::digits < 64) GTEST_SKIP() << "long double is too short for a reference";
    auto const& [given, found] = on_naive<T>();
    for (std::size_t f = 0; f < references.size(); ++f) {
        double const bound = sizeof(T) == 4 ? float_bound : references[f].bound;
        for (std::size_t n = 0; n < given.x.size(); ++n) {
            double const error = ulps(found[f][n], references[f].value(given.x[n], given.y[n]));
            if (error < bound) continue;
            ADD_FAILURE() << references[f].name << " is off by " << error << " ulps at " << std::hexfloat << given.x[n]
                          << " and " << given.y[n];
            break;
        }
    }
}

TEST(accuracy, in_float) { expect_within_bounds<float>(); }

TEST(accuracy, in_double) { expect_within_bounds<double>(); }

TEST(accuracy, representable_results_are_exact) {
    double power = 1;
    for (int n = 0; n <= 22; ++n, power *= 10) {
        EXPECT_EQ(iso::pow(10, n), power);
        EXPECT_EQ(iso::log10(power), n);
    }
    for (int n = -2000; n <= 2000; ++n) {
        double const x = n;
        ASSERT_EQ(iso::pow(x, 3), x * x * x);
        ASSERT_EQ(iso::pow(x * x, 0.5), std::abs(x));
        ASSERT_EQ(iso::pow(x / 7, 1), x / 7);
        ASSERT_EQ(iso::cbrt(x * x * x), x);
        ASSERT_EQ(iso::hypot(3 * x, 4 * x), 5 * std::abs(x));
    }
}

}  // namespace tests::inexact
