// Every function gives the bits of `naive`, and those are the same with every compiler and on every machine.
#include <bit>
#include <cstdint>

#include "reproducible/same_bits.hpp"
#include "support/fields.hpp"

namespace tests::inexact {

template <class T>
oracle<T> const& on_naive() {
    static oracle<T> const known = [] {
        operands<T> all = special_operands<T>();
        operands<T> const more = random_operands<T>(100'001, 1);
        all.x.insert(all.x.end(), more.x.begin(), more.x.end());
        all.y.insert(all.y.end(), more.y.begin(), more.y.end());
        return oracle<T>{all, evaluate_everything(iso::naive{}, all)};
    }();
    return known;
}

template oracle<float> const& on_naive();
template oracle<double> const& on_naive();

template <class T>
std::uint64_t checksum(results<T> const& all) {
    std::uint64_t sum = 0;
    for (auto const& values : all)
        for (double const value : values)
            sum = (std::rotl(sum, 7) ^ (std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value))) * 1000003;
    return sum;
}

TEST(same_functions, in_float) {
    for (std::size_t n = 0; n < 3; ++n) expect_as_on_naive<float>(varied<tuned_backend>(n));
}

TEST(same_functions, in_double) {
    for (std::size_t n = 0; n < 3; ++n) expect_as_on_naive<double>(varied<tuned_backend>(n));
}

// These change with the functions' methods and with the operands, and with nothing else.
TEST(same_functions, on_every_machine) {
    EXPECT_EQ(checksum(on_naive<float>().want), 8270029582040657620U);
    EXPECT_EQ(checksum(on_naive<double>().want), 17414553406819663981U);
}

}  // namespace tests::inexact
