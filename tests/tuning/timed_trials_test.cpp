// The choice among candidates, on made-up times.
#include <gtest/gtest.h>

#include <isotach/tuning/timed_trials.hpp>

namespace tests::contests {

using isotach::detail::timed_trials;

/// Each candidate takes its times in turn, and then keeps to its last.
struct race {
    std::vector<std::vector<double>> times;
    std::vector<std::size_t> calls = std::vector<std::size_t>(times.size());
    std::vector<std::size_t> order{};

    auto hold() {
        return timed_trials::hold(times.size(), [&](std::size_t n, int repeats) {
            order.push_back(n);
            return repeats * times[n][std::min(calls[n]++, times[n].size() - 1)];
        });
    }
};

TEST(timed_trials, takes_the_fastest) {
    auto const result = race{{{1e-5}, {0.9e-5}, {0.8e-5}, {0.85e-5}}}.hold();
    EXPECT_EQ(result.winner, 2U);
    EXPECT_DOUBLE_EQ(result.seconds, 0.8e-5);
    EXPECT_DOUBLE_EQ(result.default_seconds, 1e-5);
}

TEST(timed_trials, keeps_the_default_within_the_margin) {
    EXPECT_EQ((race{{{1}, {0.96}, {2}}}.hold().winner), 0U);
    EXPECT_EQ((race{{{1}, {0.94}, {2}}}.hold().winner), 1U);
    EXPECT_EQ((race{{{0}, {0}}}.hold().winner), 0U);
}

TEST(timed_trials, is_not_misled_by_first_runs_or_outliers) {
    EXPECT_EQ((race{{{1}, {100, 50, 0.8, 0.8, 50, 0.8}}}.hold().winner), 1U);
    EXPECT_EQ((race{{{1}, {0.1, 0.9, 0.9, 1.1}}}.hold().winner), 0U);
    EXPECT_EQ((race{{{1, 1, 9, 9, 9, 1}, {1.1}}}.hold().winner), 0U);
}

TEST(timed_trials, drops_candidates_that_fail_or_are_far_behind) {
    race all{{{1}, {timed_trials::failed}, {0.9, 0.9, 0.9, 0.9, timed_trials::failed}, {3}}};
    EXPECT_EQ(all.hold().winner, 0U);
    EXPECT_EQ(all.calls, (std::vector<std::size_t>{9, 1, 5, 3}));
}

TEST(timed_trials, interleaves_the_candidates) {
    race all{{{1}, {1}, {1}}};
    all.hold();
    EXPECT_EQ(std::vector(all.order.end() - 6, all.order.end()), (std::vector<std::size_t>{2, 1, 0, 0, 1, 2}));
}

}  // namespace tests::contests
