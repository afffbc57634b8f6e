// Where the planner cuts, and the laws that any cut must obey. Plans are plain values, so these run at run time.
#include <gtest/gtest.h>

#include <isotach/plan/slots.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "support/programs.hpp"
#include "support/random_program.hpp"

namespace tests::partitions {

namespace detail = iso::detail;

template <auto const& Program, int Arguments>
constexpr auto const& graph_of = detail::captured<Program, decltype(domain_of({})), Arguments>::graph;

constexpr detail::cost_model roomy{.columns = 2, .rows = 4, .store_cost = 80, .kernel_limit = 4000};
constexpr detail::cost_model cheap_memory{.columns = 1, .rows = 1, .store_cost = 0, .kernel_limit = 4000};

auto cuts_of(auto const& graph, detail::cost_model model, detail::strategy way = {}) {
    detail::reaches const reach(graph);
    return detail::partition(graph, reach).extended(graph, reach, model, detail::plan_request(graph), way);
}

int kernels_in(auto const& graph, detail::cost_model model) { return cuts_of(graph, model).kernel_count; }

inline constexpr auto many_increments = [](auto u) { return iso::repeat<40>(increment, u); };
inline constexpr iso::stencil far_apart = [](auto u) { return u(i - 500) + u(i + 500); };
inline constexpr auto far_increments = [](auto u) { return far_apart(increment(u)); };
inline constexpr auto two_chains = [](auto u, auto v) { return product(two_averages(u), two_averages(v)); };
inline constexpr iso::stencil vertical = [](auto u) { return u(k + 2) - u(k - 2) + u(j + 1) - u(); };

TEST(partition, inlines_while_that_costs_less_than_storing) {
    EXPECT_EQ(kernels_in(graph_of<two_averages, 1>, roomy), 1);
    EXPECT_EQ(kernels_in(graph_of<two_averages, 1>, cheap_memory), 2);
    EXPECT_EQ(kernels_in(graph_of<deep_average, 1>, cheap_memory), depth);
    EXPECT_GT(kernels_in(graph_of<deep_average, 1>, roomy), 1);
    EXPECT_LT(kernels_in(graph_of<deep_average, 1>, roomy), depth);
}

TEST(partition, cuts_pointwise_stages_only_to_bound_a_kernel) {
    EXPECT_EQ(kernels_in(graph_of<many_increments, 1>, cheap_memory), 1);
    EXPECT_EQ(kernels_in(graph_of<many_increments, 1>, {.columns = 1, .rows = 1, .store_cost = 0, .kernel_limit = 10}),
              4);
}

TEST(partition, stores_a_stage_that_is_read_too_far_apart_for_registers) {
    EXPECT_EQ(kernels_in(graph_of<far_increments, 1>, roomy), 2);
}

TEST(partition, stores_stages_on_the_same_points_in_one_kernel) {
    EXPECT_EQ(kernels_in(graph_of<two_chains, 2>, cheap_memory), 2);
}

constexpr detail::cost_model with_windows(int most_stages) {
    detail::cost_model model = roomy;
    model.byte_cost = 5;
    model.windows = {.in_lanes = true, .cost = 1, .most_stages = most_stages, .most_bytes = 1000, .most_halo = 16};
    return model;
}

TEST(partition, gives_a_chain_windows_until_they_run_out) {
    auto const& graph = graph_of<deep_average, 1>;
    auto const sliding = cuts_of(graph, with_windows(depth), {.slides = true});
    EXPECT_EQ(sliding.kernel_count, 1);
    EXPECT_EQ(sliding.arithmetic(0), depth * graph.body(1).cost);
    EXPECT_LT(sliding.time, cuts_of(graph, with_windows(depth)).time);
    EXPECT_EQ(cuts_of(graph, with_windows(depth / 2 - 1), {.slides = true}).kernel_count, 2);
}

inline constexpr auto diamonds = [](auto u) {
    return iso::repeat<4>([](auto v) { return product(two_averages(v), average(increment(v))); }, u);
};

TEST(partition, stores_fewer_stages_at_the_waists_of_diamonds) {
    auto const& graph = graph_of<diamonds, 1>;
    // Beyond one for each cut.
    auto const extra_fields = [&](bool at_waists) {
        std::ptrdiff_t extra = 0;
        for (int windows = 4; windows < 10; ++windows) {
            auto const cuts = cuts_of(graph, with_windows(windows), {.slides = true, .ends_at_waists = at_waists});
            extra += std::ranges::count_if(cuts.kernel_of, [](int kernel) { return kernel >= 0; });
            extra -= cuts.kernel_count - 1;
        }
        return extra;
    };
    EXPECT_GT(extra_fields(false), 0);
    EXPECT_EQ(extra_fields(true), 0);
}

TEST(partition, takes_rows_along_the_axis_of_the_widest_reads) {
    auto const& graph = graph_of<vertical, 1>;
    EXPECT_EQ(cuts_of(graph, roomy).row_axis, 2);
}

inline constexpr auto sum_down = iso::scan(iso::backward(k), identity, [](auto above, auto u) { return above + u(); });
inline constexpr auto two_sweeps = [](auto u) { return increment(sum_down(running_sum<k>(average(u)))); };
inline constexpr auto sweeps_apart = [](auto u) { return sum_down(average(running_sum<k>(u))); };
inline constexpr iso::stencil from_below = [](auto u) { return u() - u(k - 1); };
inline constexpr auto stencil_in_column = [](auto u) { return from_below(running_sum<k>(average(u))); };
inline constexpr auto stencil_across_columns = [](auto u) { return product(stencil_in_column(u), average(u)); };

TEST(groups, join_the_sweeps_of_a_solver_unless_columns_need_each_other) {
    auto const count = [](auto const& graph) {
        detail::cost_model joining = roomy;
        joining.private_stride = 32;
        detail::reaches const reach(graph);
        auto const cuts = cuts_of(graph, roomy);
        detail::groups const launches(graph, reach, cuts, joining);
        return std::array{cuts.kernel_count, launches.count, detail::slots(graph, reach, cuts, launches).count};
    };
    EXPECT_EQ(count(graph_of<two_sweeps, 1>), (std::array{2, 1, 0}));
    EXPECT_EQ(count(graph_of<sweeps_apart, 1>), (std::array{2, 2, 1}));
    EXPECT_EQ(count(graph_of<stencil_in_column, 1>), (std::array{2, 1, 0}));
    EXPECT_EQ(count(graph_of<stencil_across_columns, 1>), (std::array{2, 2, 1}));
}

TEST(slots, of_a_chain_alternate) {
    auto const& graph = graph_of<deep_average, 1>;
    detail::reaches const reach(graph);
    auto const cuts = cuts_of(graph, cheap_memory);
    EXPECT_EQ(detail::slots(graph, reach, cuts, detail::groups(graph, reach, cuts, cheap_memory)).count, 2);
    EXPECT_EQ(detail::slots(graph, reach).count, depth);
}

/// Follows the kernels in order, tracking which node each slot holds.
void expect_sound(auto const& graph, detail::cost_model model) {
    detail::reaches const reach(graph);
    auto const cuts = cuts_of(graph, model);
    detail::slots const slot(graph, reach, cuts, detail::groups(graph, reach, cuts, model));
    std::vector<int> holds(slot.count, -1);
    for (int kernel = 0; kernel < cuts.kernel_count; ++kernel) {
        detail::kernel_contents const contents(graph, reach, cuts, kernel);
        ASSERT_GT(contents.targets.count, 0);
        for (int n = 0; n < contents.targets.count && kernel + 1 < cuts.kernel_count; ++n) {
            EXPECT_TRUE(reach.computed[contents.targets[0]] == reach.computed[contents.targets[n]]);
            holds.at(slot.of[contents.targets[n]]) = contents.targets[n];
        }
        for (int n = 0; n < contents.loaded.count; ++n) {
            int const node = contents.loaded[n];
            if (graph.nodes[node].kind != detail::node_kind::stage) continue;
            EXPECT_LT(cuts.kernel_of[graph.nodes[node].stage], kernel);
            EXPECT_EQ(holds.at(slot.of[node]), node);
        }
    }
}

TEST(partition, of_a_random_program_loads_only_what_is_stored_and_still_alive) {
    using random_programs::random_program;
    for (int const store_cost : {0, 5, 20, 80, 500})
        for (int const kernel_limit : {20, 300, 4000}) {
            SCOPED_TRACE(testing::Message() << store_cost << ' ' << kernel_limit);
            detail::cost_model const model{2, 4, store_cost, kernel_limit};
            expect_sound(graph_of<random_program<4, 30>, 2>, model);
            expect_sound(graph_of<random_program<5, 30>, 2>, model);
        }
}

}  // namespace tests::partitions
