// How a kernel with windows of planes is taken apart and laid out, without a GPU.
#include <gtest/gtest.h>

#include <isotach/backend/cuda/machine.hpp>
#include <isotach/backend/cuda/plane_grid.hpp>
#include <set>
#include <utility>

#include "support/programs.hpp"

namespace tests::plane_plans {

namespace detail = iso::detail;

inline constexpr iso::stencil rise = [](auto u) { return u(k + 2) - u(k - 1); };
inline constexpr iso::stencil lean = [](auto u) { return u(i + 1, k + 1) - u(j - 2); };
inline constexpr iso::stencil join = [](auto a, auto b) { return a(k + 1) - a() + b(i - 1) + b(j + 1, k - 1); };
inline constexpr auto program = [](auto u) { return join(rise(u), lean(u)); };

TEST(plane_plan, shares_only_what_other_columns_read) {
    auto const& graph = detail::program_graph<program, decltype(domain_of({})), 1>::graph;
    detail::reaches const reach(graph);
    detail::plan_request request(graph);
    for (auto& hint : request.hints) hint = detail::placement::windowed;
    auto const fusion = detail::fusion_plan(graph, reach)
                            .extended(graph, reach, detail::with_planes<detail::gpu>::costs, request, {.slides = true});
    ASSERT_TRUE(fusion.has_planes && fusion.kernel_count == 1 && fusion.row_axis == 2);
    detail::planes const plan(graph, detail::kernel_io(graph, reach, fusion, 0), fusion.axes());
    auto const& u = plan.of[0];
    auto const& risen = plan.of[graph.input(graph.results[0], 0)];
    auto const& leaning = plan.of[graph.input(graph.results[0], 1)];
    EXPECT_EQ(plan.phases(), 2);
    EXPECT_TRUE(!risen.is_shared() && !plan.has_rim(risen) && risen.phase == 1 && risen.lead() == 1);
    EXPECT_TRUE(leaning.first_shared == -1 && plan.has_rim(leaning) && leaning.phase == 0 && leaning.lead() == 0);
    EXPECT_TRUE(u.first_shared == 0 && u.lead() == 3);
    EXPECT_EQ(plan.first_step(0), -4);
}

TEST(plane_plan, a_rim_has_each_point_round_the_tile_once) {
    for (auto const& area : {detail::extent<2>{{{-1, -2}}, {{3, 2}}}, detail::extent<2>{{{0, 0}}, {{2, 1}}},
                             detail::extent<2>{{{0, -1}}, {{1, 1}}}, detail::extent<2>{{{0, 0}}, {{1, 2}}}})
        for (int const layers : {1, 5}) {
            detail::extent<2> const tile{{}, {{detail::warp_lanes, layers}}};
            detail::tile_rim const rim(area, 1);
            std::set<std::pair<int, int>> found;
            for (int n = 0; n < rim.count(layers); ++n) {
                detail::offset<2> at;
                rim.find(n, layers, at[0], at[1]);
                EXPECT_TRUE((tile + area).contains(at) && !tile.contains(at));
                found.emplace(at[0], at[1]);
            }
            EXPECT_EQ(static_cast<double>(found.size()), (tile + area).volume() - tile.volume());
        }
}

}  // namespace tests::plane_plans
