// Splitting work under a time budget, on a simulated clock.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <isotach/backend/cuda/pacing.hpp>

namespace tests::pacing {

using isotach::index;

struct simulated_gpu {
    std::function<double(index)> unit_seconds;
    double rate = 0;
    int launches = 0, waits = 0;
    double longest = 0;

    void run(index units, double weight, double budget) {
        launches = waits = 0;
        index done = 0;
        auto const launch = [&](index first, index count) {
            EXPECT_EQ(first, done);
            double seconds = 1e-5;
            for (; done < first + count; ++done) seconds += unit_seconds(done);
            longest = std::max(longest, seconds);
            ++launches;
            return seconds;
        };
        isotach::detail::pace(
            {units, 100, weight}, budget, rate, [&] { launch(0, units); },
            [&](index first, index count) { return ++waits, launch(first, count); });
        EXPECT_EQ(done, units);
    }
};

TEST(pacing, keeps_launches_within_the_budget_and_few) {
    simulated_gpu gpu{[](index) { return 1e-4; }};
    for (int round = 0; round < 2; ++round) {
        gpu.run(100001, 1, 1);
        EXPECT_LT(gpu.longest, 0.3);
        EXPECT_LE(gpu.launches, 45);
    }
}

TEST(pacing, follows_work_whose_cost_grows) {
    simulated_gpu gpu{[](index unit) { return 1e-5 + 2e-9 * double(unit); }};
    gpu.run(200000, 0, 1);
    EXPECT_LT(gpu.longest, 1);
}

TEST(pacing, stops_waiting_once_work_is_known_to_be_short) {
    double seconds = 1e-8;
    simulated_gpu gpu{[&](index) { return seconds; }};
    gpu.run(50000, 1, 1);
    EXPECT_GT(gpu.waits, 0);
    gpu.run(90000, 1, 1);
    EXPECT_EQ(gpu.waits, 0);

    seconds = 1e-4;
    gpu.run(90000, 10000, 1);
    EXPECT_LT(gpu.longest, 0.3);
}

TEST(pacing, trusts_no_earlier_time_where_data_decides_the_cost) {
    double seconds = 1e-8;
    simulated_gpu gpu{[&](index) { return seconds; }};
    gpu.run(50000, 0, 1);
    seconds = 1e-3;
    gpu.run(50000, 0, 1);
    EXPECT_LT(gpu.longest, 0.3);
}

}  // namespace tests::pacing
