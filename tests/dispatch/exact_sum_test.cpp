// `exact_sum` is the correctly rounded sum, whatever the order and the partition.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "support/programs.hpp"

namespace tests::exact_sums {

using limits = std::numeric_limits<double>;

/// The sum of the products of `terms` with `factor`, which a GPU must not fuse into the additions.
template <class Result = double>
Result exact(auto const& backend, std::vector<double> const& terms, double factor = 1) {
    box const all{0, int(terms.size()), 0, 1, 0, 1};
    auto const u = make(backend, all, [&](int x, int, int) { return terms[x]; });
    return iso::reduce<product>(backend, domain_of(all), iso::op::exact_sum.from(Result{0}), u, factor);
}

/// `terms`, hidden among pairs that cancel and whose exponents span `binades`.
inline std::vector<double> buried(std::vector<double> terms, int pairs, int binades, std::mt19937& random) {
    for (int n = 0; n < pairs; ++n) {
        double const x =
            std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), int(random() % binades) - binades / 2);
        terms.insert(terms.end(), {x, -x});
    }
    std::shuffle(terms.begin(), terms.end(), random);
    return terms;
}

BACKEND_SUITE(exact_sum);

TYPED_TEST(exact_sum, rounds_once_and_follows_ieee_754) {
    double const most = limits::max();
    double const tiny = limits::denorm_min();
    double const inf = limits::infinity();
    struct known {
        std::vector<double> terms;
        double sum;
    };
    std::mt19937 random(1);
    std::size_t n = 0;
    for (auto const& [terms, sum] : std::vector<known>{
             {{}, 0},
             {{1, 0x1p-53}, 1},
             {{1, 0x1p-53, tiny}, 1 + 0x1p-52},
             {{1 + 0x1p-52, 0x1p-53}, 1 + 0x1p-51},
             {{-1 - 0x1p-52, -0x1p-53, tiny}, -1 - 0x1p-52},
             {{1, -0x1p-54, -0x1p-900}, 1 - 0x1p-53},
             {{tiny, tiny, tiny}, 3 * tiny},
             {{most, most, -most}, most},
             {{most, 0x1p970, -tiny}, most},
             {{most, 0x1p970}, inf},
             {{-most, -most}, -inf},
             {{-inf, most, most}, -inf},
             {{inf, -inf}, NAN},
             {{NAN, inf}, NAN},
         })
        for (auto const& [pairs, binades] :
             {std::pair{0, 1}, std::pair{40, 2040}, std::pair{30000, 20}, std::pair{30000, 600}}) {
            double const got = exact(varied<TypeParam>(++n), buried(terms, pairs, binades, random));
            ASSERT_TRUE(got == sum || (std::isnan(got) && std::isnan(sum)))
                << "trial " << n << ": " << got << " for " << sum;
        }
}

TYPED_TEST(exact_sum, rounds_straight_to_float) {
    EXPECT_EQ(exact<float>(TypeParam{}, {1, 0x1p-24, 0x1p-80}), 1 + 0x1p-23F);
    EXPECT_EQ(exact<float>(TypeParam{}, {0x1p-150, 0x1p-300}), 0x1p-149F);
    EXPECT_EQ(exact<float>(TypeParam{}, {0x1p127, 0x1p127}), std::numeric_limits<float>::infinity());
}

TYPED_TEST(exact_sum, agrees_with_integers_on_rounded_products) {
    __extension__ using wide = __int128;
    std::mt19937 random(2);
    for (std::size_t n = 0; n < 8; ++n) {
        std::vector<double> terms(1 + random() % 100000);
        wide sum = 0;
        for (double& term : terms) {
            term = std::ldexp(std::uniform_real_distribution(1.0, 2.0)(random), 54 + int(random() % 45)) *
                   (random() % 2 == 0 ? 1 : -1);
            sum += static_cast<wide>(term * 1.1);
        }
        ASSERT_EQ(exact(varied<TypeParam>(n), terms, 1.1), static_cast<double>(sum));
    }
}

}  // namespace tests::exact_sums
