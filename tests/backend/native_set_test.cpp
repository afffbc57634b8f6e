#include "backend/instruction_sets.hpp"

TEST(instruction_set, native) { tests::instruction_sets::expect_rounded_up<1>(); }

namespace {

constexpr isotach::stencil logarithm = [](auto u) { return isotach::log(u()); };

}  // namespace

// This source is not optimised, which changes what g++'s intrinsics are.
TEST(instruction_set, logarithm_in_a_debug_build) {
    isotach::domain const row{isotach::dims::i.range(0, 19)};
    std::vector<double> values(19);
    for (int n = 0; n < 19; ++n) values[n] = n + 0.5;
    auto const all = isotach::view(values.data(), row, {1});
    isotach::run<logarithm>(isotach::openmp{}, row, isotach::into(all), all);
    for (int n = 0; n < 19; ++n) EXPECT_DOUBLE_EQ(values[n], std::log(n + 0.5));
}
