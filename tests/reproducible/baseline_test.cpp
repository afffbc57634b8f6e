// This source is compiled for SSE2: packs of 16 bytes, and no fused multiply-add.
#include "reproducible/same_bits.hpp"

namespace tests::inexact {

TEST(baseline_set, has_the_same_functions) {
    expect_as_on_naive<float, 1>(iso::openmp{2});
    expect_as_on_naive<double, 1>(iso::openmp{2});
}

TEST(baseline_set, has_the_same_functions_of_plain_numbers) {
    auto const& [given, want] = on_naive<double>();
    for (std::size_t n = 0; n < given.x.size(); ++n) {
        auto const found =
            all_of(given.x[n], given.y[n]).unpack([](auto... each) { return std::array{double{each}...}; });
        for (std::size_t f = 0; f < found.size(); ++f)
            ASSERT_TRUE(same_bits(found[f], want[f][n]))
                << references[f].name << std::hexfloat << " of " << given.x[n] << " and " << given.y[n];
    }
}

}  // namespace tests::inexact
