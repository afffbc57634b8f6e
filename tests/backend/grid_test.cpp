// How work is dealt to CPU threads and to GPU threads. Both are plain code, so no GPU is needed.
#include <gtest/gtest.h>

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/kernel/points.hpp>

#include <array>
#include <cstdint>
#include <random>
#include <set>

namespace tests::grids {

namespace detail = isotach::detail;
using isotach::index;

TEST(divisor, agrees_with_division_up_to_two_to_the_31) {
    std::mt19937 random(7);
    constexpr std::uint32_t top = 0x7fffffff;
    for (int trial = 0; trial < 20000; ++trial) {
        std::uint32_t const by = 1 + (random() % top >> trial % 31);
        for (std::uint32_t const n :
             {0U, by - 1, by, top / by * by - 1, top / by * by, top, std::uint32_t(random() & top)}) {
            std::uint32_t quotient = n;
            ASSERT_EQ(detail::divisor(by).divide(quotient), n % by);
            ASSERT_EQ(quotient, n / by);
        }
    }
}

TEST(work_grid, counts_along_the_first_axis_and_then_the_chosen_one) {
    detail::work_grid<4, 2> const grid(detail::point<4>{{3, 2, 5, 4}});
    ASSERT_EQ(grid.count, 120U);
    for (int n = 0; n < 120; ++n)
        EXPECT_TRUE((grid.work_item(n) == detail::offset<4>{{n % 3, n / 15 % 2, n / 3 % 5, n / 30}}));
}

struct covering : testing::Test {
    detail::box<3> whole{{{-3, 5, 0}}, {{41, 18, 7}}};
    std::set<std::array<index, 3>> seen;

    void add(detail::box<3> const& part) {
        EXPECT_FALSE(part.empty());
        detail::visit_points(part, [&](index x, index y, index z) { EXPECT_TRUE(seen.insert({x, y, z}).second); });
    }

    void expect_all_once() {
        EXPECT_EQ(double(seen.size()), whole.volume());
        detail::visit_points(whole, [&](index x, index y, index z) { seen.erase({x, y, z}); });
        EXPECT_TRUE(seen.empty());
    }
};

TEST_F(covering, by_launches_of_a_limited_size) {
    for (double const limit : {1, 30, 1000, 10000}) {
        detail::for_each_part(whole, limit, [&](auto const& part) {
            EXPECT_LE(part.volume(), limit);
            add(part);
        });
        expect_all_once();
    }
}

TEST_F(covering, by_tiles_for_any_number_of_threads) {
    for (int const program_plan : {1, 3, 16, 500}) {
        detail::tiling<3> const tiles(whole, {{32, 8, 4}}, {{8, 4, 1}}, program_plan);
        for (int const threads : {1, program_plan}) {
            for (int thread = 0; thread < threads; ++thread)
                tiles.for_each(thread, threads, 1, [&](auto const& part) {
                    for (int axis = 0; axis < 3; ++axis) EXPECT_LE(part.size(axis), tiles.largest().size(axis));
                    add(part);
                });
            expect_all_once();
        }
    }
}

TEST(cache_tile, fits_its_budget_and_grows_only_where_there_is_a_halo) {
    detail::point<3> const halo{{8, 8, 0}};
    auto const shape = detail::cache_tile<3>({{}, {{2000, 2000, 80}}}, {{128, 4, 1}}, halo, 20000);
    EXPECT_LE((detail::box<3>{{}, shape + halo}.volume()), 20000);
    EXPECT_LT(detail::redundancy(shape, halo), 1.3);
    EXPECT_EQ(shape[2], 1);
}

}  // namespace tests::grids
