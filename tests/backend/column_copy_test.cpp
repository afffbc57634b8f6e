// Copies of neighbouring columns, and the choice between them and the arrays themselves.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <isotach/backend/openmp/copied_columns.hpp>
#include <numeric>
#include <vector>

namespace {

using isotach::detail::column_copy, isotach::detail::faster_way;

TEST(column_copy, takes_columns_apart) {
    std::vector<float> array(std::size_t{20} * 30 * 2);  // 20 columns, 30 levels and 2 tracers.
    std::iota(array.begin(), array.end(), 0.0F);
    column_copy const copy{.element_bytes = 4, .across = -1, .counts{30, 2}, .strides{20, 600}};
    std::vector<float> memory(copy.bytes() / 4);
    copy.take(reinterpret_cast<std::byte const*>(&array[12]), reinterpret_cast<std::byte*>(memory.data()));
    for (int n = 0; n < 8 * 60; ++n) ASSERT_EQ(memory[n], 12 - (n / 60) + (20 * (n % 60))) << n;
}

TEST(faster_way, loses_little_to_the_slower_and_follows_a_change) {
    faster_way choice;
    for (auto const seconds : {std::array{1.0, 50.0}, std::array{30.0, 2.0}, std::array{1.0, 1.5}}) {
        double total = 0;
        for (int n = 0; n < 100000; ++n) {
            int const way = choice.next();
            choice.note(way, seconds[way]);
            total += seconds[way];
        }
        EXPECT_LT(total, 1.1 * 100000 * std::min(seconds[0], seconds[1]));
    }
}

}  // namespace
