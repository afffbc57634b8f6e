// The operations on boxes, against the same operations on their sets of points.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <isotach/core/box.hpp>
#include <iterator>
#include <set>
#include <vector>

namespace tests::boxes {

using extent = isotach::detail::extent<2>;
using point_set = std::set<std::array<int, 2>>;

/// Every box within a small range, with empty and reversed ones.
std::vector<extent> all_boxes() {
    std::vector<extent> all;
    all.reserve(144);
    for (int code = 0; code < 144; ++code)
        all.push_back({{{code % 4 - 2, code / 4 % 3}}, {{code / 12 % 4 - 1, code / 48 + 1}}});
    return all;
}

point_set points_of(extent const& box) {
    point_set points;
    for (int x = box.lo[0]; x < box.hi[0]; ++x)
        for (int y = box.lo[1]; y < box.hi[1]; ++y) points.insert({x, y});
    return points;
}

TEST(box, counts_and_holds_its_points) {
    for (extent const& box : all_boxes()) {
        point_set const points = points_of(box);
        EXPECT_EQ(box.volume(), static_cast<double>(points.size()));
        ASSERT_EQ(box.empty(), points.empty());
        for (auto const [x, y] : points_of({{{-3, -1}}, {{4, 5}}}))
            EXPECT_EQ(box.contains({{x, y}}), points.contains({x, y}));
        if (points.empty()) continue;
        EXPECT_EQ((std::array{box.last(0), box.last(1)}), *points.rbegin());
    }
}

TEST(box, intersects_covers_and_adds_as_sets_do) {
    for (extent const& a : all_boxes())
        for (extent const& b : all_boxes()) {
            point_set const of_a = points_of(a);
            point_set const of_b = points_of(b);
            point_set common;
            std::ranges::set_intersection(of_a, of_b, std::inserter(common, common.end()));
            ASSERT_EQ(points_of(a.intersect(b)), common);
            ASSERT_EQ(a.covers(b), common == of_b);
            point_set sums;
            for (auto const [x, y] : of_a)
                for (auto const [dx, dy] : of_b) sums.insert({x + dx, y + dy});
            ASSERT_EQ(points_of(a + b), sums);
        }
}

TEST(box, extends_to_the_least_that_covers_both) {
    std::vector<extent> const all = all_boxes();
    for (extent const& a : all)
        for (extent const& b : all) {
            extent hull = a;
            hull.extend(b);
            for (extent const& other : all) ASSERT_EQ(other.covers(hull), other.covers(a) && other.covers(b));
        }
}

}  // namespace tests::boxes
