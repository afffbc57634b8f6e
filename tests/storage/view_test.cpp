// Views as handles. backend/layout_test.cpp runs stencils on them.
#include <array>
#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::views {

TEST(view, gives_back_what_it_was_made_from) {
    std::vector<float> data(12);
    iso::domain const bounds{j.range(-1, 2), i.range(5, 9)};
    auto const handle = iso::view(&data[8], bounds, {-4, 1}, "mine");
    static_assert(iso::sid<std::remove_const_t<decltype(handle)>>);
    EXPECT_EQ(handle.origin(), &data[8]);
    EXPECT_TRUE(handle.bounds() == bounds);
    EXPECT_EQ(handle.stride(j), -4);
    EXPECT_EQ(handle.stride(i), 1);
    EXPECT_EQ(std::string(handle.name()), "mine");
}

TEST(view, takes_its_strides_from_an_array) {
    std::vector<float> data(12);
    auto const handle =
        iso::view(data.data(), iso::domain{i.range(0, 3), j.range(0, 4)}, std::array<std::size_t, 2>{4, 1});
    EXPECT_EQ(handle.stride(i), 4);
    EXPECT_EQ(handle.stride(j), 1);
}

TEST(view, of_a_field_shares_its_elements_and_its_constness) {
    box const bounds{-1, 6, 0, 4, 2, 5};
    auto field = make(iso::naive{}, bounds, sentinel, "owner");
    static_assert(std::is_same_v<decltype(iso::view(field).origin()), double*>);
    static_assert(std::is_same_v<decltype(iso::view(std::as_const(field)).origin()), double const*>);
    elements_of(iso::view(field)).fill(ramp);
    EXPECT_TRUE(holds(field, bounds, ramp));
    EXPECT_EQ(std::string(iso::view(field).name()), "owner");
}

TEST(view, of_a_part_keeps_the_indices) {
    auto field = make(iso::naive{}, {-1, 6, 0, 4, 2, 5});
    box const part{2, 4, 1, 4, 3, 4};
    elements_of(iso::view(iso::view(field, domain_of({0, 5, 1, 4, 2, 5})), domain_of(part))).fill(ramp);
    EXPECT_TRUE(holds(field, part, ramp));
}

TEST(view, of_a_part_outside_the_field_is_refused) {
    auto field = make(iso::naive{}, {0, 6, 0, 4, 0, 3}, sentinel, "owner");
    auto const call = [&] { iso::view(field, domain_of({0, 6, 0, 5, 0, 3})); };
    EXPECT_TRUE(is_refused(call, {previous_line(), "owner", "[0, 5)", "[0, 4)"}));
}

TEST(view, of_an_empty_part_may_lie_anywhere) {
    box const bounds{0, 6, 0, 4, 0, 3};
    auto field = make(iso::naive{}, bounds);
    for (box const part : empty_boxes(bounds)) EXPECT_TRUE(iso::view(field, domain_of(part)).bounds().empty()) << part;
}

}  // namespace tests::views
