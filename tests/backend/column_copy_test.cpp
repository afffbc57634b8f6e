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

TEST(column_copy, takes_columns_apart_and_writes_back_only_what_changed) {
    std::vector<float> array(std::size_t{20} * 30 * 2);  // 20 columns, 30 levels and 2 tracers.
    std::iota(array.begin(), array.end(), 0.0F);
    column_copy const copy{.element_bytes = 4, .is_written = true, .across = -1, .counts{30, 2}, .strides{20, 600}};
    std::vector<float> memory(copy.bytes() / 4);
    auto* const first = reinterpret_cast<std::byte*>(&array[12]);
    copy.move<false>(first, reinterpret_cast<std::byte*>(memory.data()), 8);
    for (int n = 0; n < 8 * 60; ++n) ASSERT_EQ(memory[n], 12 - (n / 60) + (20 * (n % 60))) << n;

    memory[(3 * 60) + 41] = -1;
    array[12] = -2;  // As another thread may.
    std::vector<float> expected = array;
    expected[12 - 3 + (20 * 41)] = -1;
    copy.move<true>(first, reinterpret_cast<std::byte*>(memory.data()), 8);
    EXPECT_EQ(array, expected);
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
