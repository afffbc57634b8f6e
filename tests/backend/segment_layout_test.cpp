// The GPU's workers take every point of every bin once, and in order where that is asked for.
#include <gtest/gtest.h>

#include <isotach/backend/cuda/segment_layout.hpp>
#include <isotach/kernel/points.hpp>

#include <array>
#include <cstdint>
#include <map>

namespace tests::workers {

namespace detail = isotach::detail;

template <detail::axis_set Kept, int Lanes, int Width>
void expect_each_point_once(detail::box<3> const& points, bool in_order) {
    detail::segment_layout<3, Kept, Lanes, Width> const layout(points, in_order, 4096);
    std::map<std::array<isotach::index, 3>, int> visits;
    for (std::uint32_t number = 0; number < layout.bins.count; ++number) {
        std::array<isotach::index, 3> previous{INT64_MIN, 0, 0};
        for (int segment = 0; segment < layout.segments; ++segment) {
            std::array<detail::point<3>, Lanes> positions;
            for (int lane = 0; lane < Lanes; ++lane) positions[lane] = layout.position_of(segment * layout.jump + lane);
            for (isotach::index round = 0; round < layout.rounds; ++round)
                for (int lane = 0; lane < Lanes; layout.advance(positions[lane++])) {
                    if (segment * layout.jump + lane + round * layout.stride >= layout.items) continue;
                    auto at = layout.point_of(layout.bins.work_item(number), positions[lane]);
                    std::array const here{at[2], at[1], at[0]};
                    ASSERT_TRUE(!in_order || previous < here);
                    previous = here;
                    for (int x = 0; x < Width; ++x, ++at[0])
                        if (points.contains(at)) ++visits[{at[0], at[1], at[2]}];
                }
        }
    }
    ASSERT_EQ(visits.size(), points.volume());
    for (auto const& [at, count] : visits) ASSERT_EQ(count, 1);
}

TEST(segment_layout, deals_each_point_once) {
    for (detail::box<3> const points :
         {detail::box<3>{{{0, 0, 0}}, {{1, 1, 1}}}, detail::box<3>{{{-3, 2, 0}}, {{130, 9, 17}}},
          detail::box<3>{{{1, 0, -5}}, {{4, 2, 1500}}}})
        for (bool const in_order : {false, true}) {
            expect_each_point_once<0, 32, 4>(points, in_order);
            expect_each_point_once<2, 32, 1>(points, in_order);
            expect_each_point_once<3, 1, 1>(points, in_order);
        }
}

}  // namespace tests::workers
