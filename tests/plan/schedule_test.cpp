// The steps of a register tile: what they share, and that every value exists before it is read.
#include <gtest/gtest.h>

#include <isotach/plan/schedule.hpp>

#include <array>
#include <set>
#include <vector>

#include "support/programs.hpp"
#include "support/random_program.hpp"

namespace tests::schedules {

namespace detail = iso::detail;

constexpr detail::cost_model model{.width = 2, .rows = 4, .store_cost = 200, .kernel_limit = 4000};

template <auto const& Program, int Arguments>
struct program_plan {
    static constexpr auto const& graph = detail::program_graph<Program, decltype(domain_of({})), Arguments>::graph;
    detail::reaches<std::remove_cvref_t<decltype(graph)>> reach{graph};
    detail::fusion_plan<std::remove_cvref_t<decltype(graph)>> fusion =
        detail::fusion_plan(graph, reach).extended(graph, reach, model, detail::plan_request(graph), {});

    auto order(int kernel, int width, int rows, detail::schedule_options options = {}) const {
        return detail::schedule(graph, detail::kernel_io(graph, reach, fusion, kernel), {width, rows, fusion.row_axis},
                                options);
    }
};

std::vector<detail::step<3>> steps_of(auto const& order) {
    std::vector<detail::step<3>> steps(order.step_count);
    order.write(steps.data());
    return steps;
}

TEST(schedule, computes_a_diamond_and_not_its_box) {
    program_plan<two_averages, 1> const plan;
    EXPECT_EQ(plan.order(0, 1, 1).step_count, 1 + 4);
    EXPECT_EQ(plan.order(0, 1, 4).step_count, 4 + 14);
    EXPECT_EQ(plan.order(0, 2, 4).step_count, 8 + 20);
}

TEST(schedule, takes_only_a_costly_stage_from_the_neighbouring_lanes) {
    program_plan<two_averages, 1> const plan;
    auto const shared = plan.order(0, 2, 4, {.share_cost = 1});
    EXPECT_EQ(shared.lanes.lo[0], -1);
    EXPECT_EQ(shared.lanes.last(0), 1);
    EXPECT_EQ(shared.cost * 28, plan.order(0, 2, 4).cost * 20);
    EXPECT_EQ(plan.order(0, 2, 4, {.share_cost = 100}).lanes.size(0), 1);
}

/// Plays the steps, keeping the set of sources and points that exist.
void expect_causal(auto const& graph, auto const& order) {
    ASSERT_TRUE(order.fits);
    std::set<std::array<int, 4>> made;
    std::set<int> sources;
    auto const steps = steps_of(order);
    for (auto const& step : steps) sources.insert(step.source);
    for (auto const& [what, source, at] : steps) {
        if (what == detail::action::exchange) {
            ASSERT_TRUE(made.contains({source, detail::floor_modulo(at[0], order.shape.width), at[1], at[2]}));
        }
        for (int n = 0; what == detail::action::compute && n < graph.body(source).arity; ++n) {
            int const input = graph.nodes[graph.input(source, n)].stage;
            auto const& trace = graph.body(source).inputs[n];
            for (int read = 0; read < trace.count && sources.contains(input); ++read) {
                auto const from = at + trace.offsets[read];
                ASSERT_TRUE(made.contains({input, from[0], from[1], from[2]}));
            }
        }
        for (int x = 0; x < (what == detail::action::load ? order.shape.width : 1); ++x)
            ASSERT_TRUE(made.insert({source, at[0] + x, at[1], at[2]}).second) << "made twice";
    }
}

TEST(schedule, of_a_random_program_makes_each_value_once_and_before_its_readers) {
    program_plan<random_programs::random_program<4, 30>, 2> const plan;
    for (int kernel = 0; kernel < plan.fusion.kernel_count; ++kernel)
        for (auto const [width, rows] : {std::array{1, 1}, {1, 8}, {2, 5}, {4, 6}})
            for (detail::schedule_options const options : {detail::schedule_options{}, {1, 0}, {24, 2}})
                expect_causal(plan.graph, plan.order(kernel, width, rows, options));
}

}  // namespace tests::schedules
