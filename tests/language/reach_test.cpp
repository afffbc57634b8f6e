// Reach is the box around the offsets really read, through all stages.
#include <array>

#include "support/programs.hpp"

namespace tests::reaches {

inline constexpr iso::dimension<"band"> band;

using limits = std::array<iso::index, 6>;

constexpr limits limits_of(auto const& reach) {
    return {reach.lo(i), reach.hi(i), reach.lo(j), reach.hi(j), reach.lo(k), reach.hi(k)};
}

inline constexpr iso::stencil ahead = [](auto u) { return u(i + 2, j - 1) + u(i + 3, j - 4); };
inline constexpr iso::stencil behind = [](auto u) { return u(i - 2); };
inline constexpr iso::stencil first_only = [](auto a, auto) { return a(band + 1); };
inline constexpr iso::stencil either = [](auto c, auto u) { return iso::where(c() > 0, u(k - 1), u(j + 2)); };
inline constexpr iso::stencil total = [](auto... u) { return (u(k + 1) + ...); };
inline constexpr iso::stencil looped = [](auto u) {
    auto sum = u();
    for (int n = 1; n < 4; ++n) sum += u(j + n * n);
    return sum;
};
inline constexpr auto there_and_back = [](auto u) { return behind(ahead(u)); };
inline constexpr auto two_results = [](auto u) { return iso::tuple(ahead(u), behind(u)); };
inline constexpr auto with_dead_stage = [](auto u, auto v) { return first_only(behind(u), star(v)); };

static_assert(limits_of(iso::reach<star, 0>) == limits{-1, 1, -1, 1, -1, 1});

TEST(reach, of_a_pointwise_stencil_is_zero) {
    EXPECT_TRUE((iso::reach<identity, 0>.is_read()));
    EXPECT_EQ(limits_of(iso::reach<identity, 0>), limits{});
}

TEST(reach, need_not_include_zero) { EXPECT_EQ(limits_of(iso::reach<ahead, 0>), (limits{2, 3, -4, -1, 0, 0})); }

TEST(reach, follows_loops) { EXPECT_EQ(limits_of(iso::reach<looped, 0>), (limits{0, 0, 0, 9, 0, 0})); }

TEST(reach, counts_both_sides_of_where_and_each_argument_apart) {
    EXPECT_EQ(limits_of(iso::reach<either, 0>), limits{});
    EXPECT_EQ(limits_of(iso::reach<either, 1>), (limits{0, 0, 0, 2, -1, 0}));
}

TEST(reach, adds_up_through_stages) {
    EXPECT_EQ(limits_of(iso::reach<there_and_back, 0>), (limits{0, 1, -4, -1, 0, 0}));
    EXPECT_EQ(limits_of(iso::reach<deep_average, 0>), (limits{-depth, depth, -depth, depth, 0, 0}));
}

TEST(reach, joins_all_results) { EXPECT_EQ(limits_of(iso::reach<two_results, 0>), (limits{-2, 3, -4, 0, 0, 0})); }

TEST(reach, leaves_out_what_no_result_needs) {
    EXPECT_FALSE((iso::reach<first_only, 1>.is_read()));
    EXPECT_FALSE((iso::reach<with_dead_stage, 1>.is_read()));
}

TEST(reach, covers_a_users_dimension) {
    EXPECT_EQ((iso::reach<with_dead_stage, 0>.lo(band)), 1);
    EXPECT_EQ((iso::reach<with_dead_stage, 0>.hi(band)), 1);
}

TEST(reach, of_a_variadic_stencil_takes_the_argument_count) {
    EXPECT_EQ(limits_of(iso::reach<total, 2, 3>), (limits{0, 0, 0, 0, 1, 1}));
}

inline constexpr iso::stencil here_after_a_jump = [](auto u, auto n) {
    auto const there = u(i + 2, k + iso::bounded<-2, -1>(iso::cast<int>(n())));
    return there + u();
};

TEST(reach, counts_a_read_that_follows_one_at_a_bounded_offset) {
    EXPECT_EQ(limits_of(iso::reach<here_after_a_jump, 0>), (limits{0, 2, 0, 0, -2, 0}));
}

TEST(reach, gives_the_domain_that_a_run_needs) {
    EXPECT_TRUE((iso::reach<ahead, 0>.around(domain_of({0, 5, 0, 4, 0, 3})) == domain_of({2, 8, -4, 3, 0, 3})));
    EXPECT_TRUE((iso::reach<star, 0>.around(domain_of({0, 0, 0, 4, 0, 3})).empty()));
}

}  // namespace tests::reaches
