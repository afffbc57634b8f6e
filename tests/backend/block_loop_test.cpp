// The bytes of a model's loop over blocks, as one thread's calls show them.
#include <gtest/gtest.h>

#include <array>
#include <isotach/backend/openmp/block_loop.hpp>

namespace {

TEST(block_loop, adds_up_the_blocks_and_knows_their_sum_in_the_next_step) {
    isotach::detail::block_loop calls;
    std::array<double, 5> const blocks{};
    for (int n = 0; n < 5; ++n) EXPECT_EQ(calls.bytes_with(&blocks.at(n), 10), 10 * (n + 1));
    for (int n = 0; n < 5; ++n) EXPECT_EQ(calls.bytes_with(&blocks.at(n), 10), 50);
}

TEST(block_loop, does_not_add_up_calls_that_write_to_one_temporary) {
    isotach::detail::block_loop calls;
    double const temporary = 0;
    for (int n = 0; n < 5; ++n) EXPECT_EQ(calls.bytes_with(&temporary, 10), 10);
}

}  // namespace
