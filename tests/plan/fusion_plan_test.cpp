// Where the planner cuts, and the laws that any cut must obey. Plans are plain values, so these run at run time.
#include <gtest/gtest.h>

#include <isotach/plan/buffer_assignment.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "support/programs.hpp"
#include "support/random_program.hpp"

namespace tests::partitions {

namespace detail = iso::detail;

template <auto const& Program, int Arguments>
constexpr auto const& graph_of = detail::program_graph<Program, decltype(domain_of({})), Arguments>::graph;

constexpr detail::cost_model roomy{.width = 2, .rows = 4, .store_cost = 80, .kernel_limit = 4000};
constexpr detail::cost_model cheap_memory{.width = 1, .rows = 1, .store_cost = 0, .kernel_limit = 4000};

auto cuts_of(auto const& graph, detail::cost_model model, detail::strategy scanning = {}) {
    detail::reaches const reach(graph);
    return detail::fusion_plan(graph, reach).extended(graph, reach, model, detail::plan_request(graph), scanning);
}

int kernels_in(auto const& graph, detail::cost_model model) { return cuts_of(graph, model).kernel_count; }

inline constexpr auto many_increments = [](auto u) { return iso::repeat<40>(increment, u); };
inline constexpr iso::stencil far_apart = [](auto u) { return u(i - 500) + u(i + 500); };
inline constexpr auto far_increments = [](auto u) { return far_apart(increment(u)); };
inline constexpr auto two_chains = [](auto u, auto v) { return product(two_averages(u), two_averages(v)); };
inline constexpr iso::stencil vertical = [](auto u) { return u(k + 2) - u(k - 2) + u(j + 1) - u(); };

TEST(fusion_plan, inlines_while_that_costs_less_than_storing) {
    EXPECT_EQ(kernels_in(graph_of<two_averages, 1>, roomy), 1);
    EXPECT_EQ(kernels_in(graph_of<two_averages, 1>, cheap_memory), 2);
    EXPECT_EQ(kernels_in(graph_of<deep_average, 1>, cheap_memory), depth);
    EXPECT_GT(kernels_in(graph_of<deep_average, 1>, roomy), 1);
    EXPECT_LT(kernels_in(graph_of<deep_average, 1>, roomy), depth);
}

TEST(fusion_plan, cuts_pointwise_stages_only_to_bound_a_kernel) {
    EXPECT_EQ(kernels_in(graph_of<many_increments, 1>, cheap_memory), 1);
    EXPECT_EQ(kernels_in(graph_of<many_increments, 1>, {.width = 1, .rows = 1, .store_cost = 0, .kernel_limit = 10}),
              4);
}

TEST(fusion_plan, stores_a_stage_that_is_read_too_far_apart_for_registers) {
    EXPECT_EQ(kernels_in(graph_of<far_increments, 1>, roomy), 2);
}

TEST(fusion_plan, stores_stages_on_the_same_points_in_one_kernel) {
    EXPECT_EQ(kernels_in(graph_of<two_chains, 2>, cheap_memory), 2);
}

constexpr detail::cost_model with_windows(int max_stages) {
    detail::cost_model model = roomy;
    model.byte_cost = 5;
    model.windows = {
        .kind = detail::window_kind::lanes, .cost = 1, .max_stages = max_stages, .max_bytes = 1000, .max_halo = 16};
    return model;
}

TEST(fusion_plan, gives_a_chain_windows_until_they_run_out) {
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

TEST(fusion_plan, stores_fewer_stages_at_the_waists_of_diamonds) {
    auto const& graph = graph_of<diamonds, 1>;
    // Beyond one for each cut.
    auto const extra_fields = [&](bool at_waists) {
        std::ptrdiff_t extra = 0;
        for (int windows = 4; windows < 10; ++windows) {
            auto const fusion = cuts_of(graph, with_windows(windows), {.slides = true, .ends_at_min_cuts = at_waists});
            extra += std::ranges::count_if(fusion.kernel_of, [](int kernel) { return kernel >= 0; });
            extra -= fusion.kernel_count - 1;
        }
        return extra;
    };
    EXPECT_GT(extra_fields(false), 0);
    EXPECT_EQ(extra_fields(true), 0);
}

TEST(fusion_plan, takes_rows_along_the_axis_of_the_widest_reads) {
    auto const& graph = graph_of<vertical, 1>;
    EXPECT_EQ(cuts_of(graph, roomy).row_axis, 2);
}

inline constexpr auto sum_down = iso::scan(iso::backward(k), identity, [](auto above, auto u) { return above + u(); });
inline constexpr auto two_sweeps = [](auto u) { return increment(sum_down(running_sum<k>(average(u)))); };
inline constexpr auto sweeps_apart = [](auto u) { return sum_down(average(running_sum<k>(u))); };
inline constexpr iso::stencil from_below = [](auto u) { return u() - u(k - 1); };
inline constexpr iso::stencil to_above = [](auto u) { return u(k + 1) - u(); };
inline constexpr auto level_before = [](auto u) { return from_below(running_sum<k>(average(u))); };
inline constexpr auto stencil_in_column = [](auto u) { return to_above(running_sum<k>(average(u))); };
inline constexpr auto stencil_across_columns = [](auto u) { return product(stencil_in_column(u), average(u)); };

TEST(groups, join_the_sweeps_of_a_solver_unless_columns_need_each_other) {
    auto const count = [](auto const& graph) {
        detail::cost_model joining = roomy;
        joining.private_stride = 32;
        detail::reaches const reach(graph);
        auto const fusion = cuts_of(graph, roomy);
        detail::groups const launches(graph, reach, fusion, joining, detail::plan_request(graph));
        return std::array{fusion.kernel_count, launches.count,
                          detail::buffer_assignment(graph, reach, fusion, launches).count};
    };
    EXPECT_EQ(count(graph_of<two_sweeps, 1>), (std::array{2, 1, 0}));
    EXPECT_EQ(count(graph_of<sweeps_apart, 1>), (std::array{2, 2, 1}));
    EXPECT_EQ(count(graph_of<level_before, 1>), (std::array{1, 1, 0}));
    EXPECT_EQ(count(graph_of<stencil_in_column, 1>), (std::array{2, 1, 0}));
    EXPECT_EQ(count(graph_of<stencil_across_columns, 1>), (std::array{2, 2, 1}));
}

inline constexpr auto sum_back = iso::scan(iso::backward(i), identity, [](auto next, auto u) { return next + u(); });
inline constexpr auto sweeps_along_rows = [](auto u) { return increment(sum_back(running_sum<i>(average(u)))); };

TEST(groups, in_a_block_have_the_stencils_on_both_sides_and_reuse_their_memory) {
    detail::cost_model model = roomy;
    model.private_stride = 32, model.block_columns = 16;
    auto const& graph = graph_of<sweeps_along_rows, 1>;
    detail::reaches const reach(graph);
    auto const fusion = cuts_of(graph, model);
    detail::groups const launches(graph, reach, fusion, model, detail::plan_request(graph));
    ASSERT_EQ(fusion.kernel_count, 4);
    EXPECT_EQ(launches.count, 1);
    std::vector<int> slots;
    for (int node = 0; node < graph.size; ++node)
        if (launches.is_private[node]) slots.push_back(launches.slot[node]);
    EXPECT_EQ(slots, (std::vector{0, 0, 0}));
    EXPECT_TRUE(launches.is_in_block[0]);
    EXPECT_EQ(cuts_of(graph_of<two_sweeps, 1>, model).kernel_count, 2);
}

inline constexpr auto sum_of_previous =
    iso::scan(iso::forward(i), identity, [](auto before, auto u) { return before + u(i - 1); });
inline constexpr auto shifted_sweep = [](auto u) { return increment(sum_of_previous(average(u))); };

TEST(groups, in_a_block_keep_what_a_scan_reads_at_another_level) {
    detail::cost_model model = roomy;
    model.private_stride = 32, model.block_columns = 16;
    auto const& graph = graph_of<shifted_sweep, 1>;
    detail::reaches const reach(graph);
    detail::groups const launches(graph, reach, cuts_of(graph, model), model, detail::plan_request(graph));
    std::vector<int> slots;
    for (int node = 0; node < graph.size; ++node)
        if (launches.is_private[node]) slots.push_back(launches.slot[node]);
    EXPECT_EQ(slots, (std::vector{0, 1}));
}

inline constexpr iso::stencil cross = [](auto u) { return u(j + 2) - u(j - 2) + u(k + 1) - u(k - 1); };

TEST(fusion_plan, has_layers_only_where_reads_reach_far_enough_along_a_third_axis) {
    EXPECT_EQ(cuts_of(graph_of<cross, 1>, roomy).layer_axis, 2);
    EXPECT_EQ(cuts_of(graph_of<vertical, 1>, roomy).layer_axis, -1);
    EXPECT_EQ(cuts_of(graph_of<two_averages, 1>, roomy).layer_axis, -1);
}

TEST(buffer_assignment, of_a_chain_alternate) {
    auto const& graph = graph_of<deep_average, 1>;
    detail::reaches const reach(graph);
    auto const fusion = cuts_of(graph, cheap_memory);
    EXPECT_EQ(detail::buffer_assignment(graph, reach, fusion,
                                        detail::groups(graph, reach, fusion, cheap_memory, detail::plan_request(graph)))
                  .count,
              2);
    EXPECT_EQ(detail::buffer_assignment(graph, reach).count, depth);
}

/// Follows the kernels in order, tracking which node each buffer holds.
void expect_sound(auto const& graph, detail::cost_model model) {
    detail::reaches const reach(graph);
    auto const fusion = cuts_of(graph, model);
    detail::buffer_assignment const buffers(graph, reach, fusion,
                                            detail::groups(graph, reach, fusion, model, detail::plan_request(graph)));
    std::vector<int> holds(buffers.count, -1);
    for (int kernel = 0; kernel < fusion.kernel_count; ++kernel) {
        detail::kernel_io const io(graph, reach, fusion, kernel);
        ASSERT_GT(io.targets.count, 0);
        for (int n = 0; n < io.targets.count && kernel + 1 < fusion.kernel_count; ++n) {
            EXPECT_TRUE(reach.computed[io.targets[0]] == reach.computed[io.targets[n]]);
            holds.at(buffers.of[io.targets[n]]) = io.targets[n];
        }
        for (int n = 0; n < io.loaded.count; ++n) {
            int const node = io.loaded[n];
            if (graph.nodes[node].kind != detail::node_kind::stage) continue;
            EXPECT_LT(fusion.kernel_of[graph.nodes[node].stage], kernel);
            EXPECT_EQ(holds.at(buffers.of[node]), node);
        }
    }
}

TEST(fusion_plan, of_a_random_program_loads_only_what_is_stored_and_still_alive) {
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
