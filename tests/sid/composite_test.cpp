// A composite is itself a SID: one shift moves an array, a profile, a position and a number together.
#include <isotach/sid/composite.hpp>

#include <numeric>
#include <vector>

#include "support/fields.hpp"

namespace tests::composites {

namespace detail = iso::detail;

TEST(composite, moves_every_member_with_one_shift) {
    std::vector<double> data(24);
    std::iota(data.begin(), data.end(), 0.0);
    auto const plane = iso::view(data.data(), iso::domain{j.range(-1, 3), i.range(0, 6)}, {6, 1});
    auto const profile = iso::view(&data[23], iso::domain{j.range(0, 3)}, {-2});
    iso::domain const where{i.range(2, 6), j.range(0, 3)};
    auto const all = detail::compose<iso::host_memory>(where, detail::bind(where, plane), detail::bind(where, profile),
                                                       detail::bind(where, iso::position(i)),
                                                       detail::bind(where, detail::as_sid(0.5)));
    static_assert(iso::sid<decltype(all)>);
    EXPECT_TRUE(all.bounds() == where);

    auto const [element, level, column, constant] = *(all.origin() + all.stride(i) * 3 + all.stride(j) * 2);
    EXPECT_EQ(element, 23);
    EXPECT_EQ(level, 19);
    EXPECT_EQ(column, 5);
    EXPECT_EQ(constant.data, 0.5);

    auto const [corner, first_level, first_column, same] = *all.on({{{3, 1}}, {{5, 2}}}).origin();
    EXPECT_EQ(corner, 15);
    EXPECT_EQ(first_level, 21);
    EXPECT_EQ(first_column, 3);
    EXPECT_EQ(same.data, 0.5);
}

}  // namespace tests::composites
