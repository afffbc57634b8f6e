// Dimensions, ranges and domains.
#include <stdexcept>
#include <type_traits>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::domains {

inline constexpr iso::dimension<"tracer"> tracer;

static_assert(std::is_signed_v<iso::index> && sizeof(iso::index) == 8);
static_assert(std::is_same_v<decltype(i), iso::dimension<"i"> const>);
static_assert(!std::is_same_v<decltype(tracer), decltype(i)>);
static_assert(std::is_base_of_v<std::runtime_error, iso::error>);

TEST(domain, without_dimensions_is_one_point) {
    EXPECT_EQ(iso::domain{}.size(), 1);
    EXPECT_FALSE(iso::domain{}.empty());
}

TEST(domain, gives_its_bounds_by_dimension) {
    iso::domain const d{tracer.range(1, 4), i.range(-2, 5)};
    EXPECT_EQ(d.lo(i), -2);
    EXPECT_EQ(d.hi(i), 5);
    EXPECT_EQ(d.size(i), 7);
    EXPECT_EQ(d.lo(tracer), 1);
    EXPECT_EQ(d.size(tracer), 3);
    EXPECT_EQ(d.size(), 21);
}

TEST(domain, is_empty_if_any_range_is) {
    for (box const bounds : empty_boxes({0, 5, 0, 4, 0, 3})) {
        EXPECT_TRUE(domain_of(bounds).empty()) << bounds;
        EXPECT_EQ(domain_of(bounds).size(), 0) << bounds;
    }
    EXPECT_EQ(iso::domain{i.range(9, 3)}.size(i), 0);
}

TEST(domain, counts_beyond_32_bits) {
    iso::index const large = iso::index{1} << 33;
    EXPECT_EQ((iso::domain{i.range(-large, large), j.range(0, 3)}.size()), 6 * large);
}

TEST(domain, compares_every_bound) {
    auto const d = domain_of({0, 5, 0, 4, 0, 3});
    EXPECT_TRUE(d == domain_of({0, 5, 0, 4, 0, 3}));
    EXPECT_FALSE(d == domain_of({1, 6, 0, 4, 0, 3}));
    EXPECT_FALSE(d == domain_of({0, 5, 0, 4, 0, 4}));
}

TEST(domain, grows_along_the_named_dimensions_only) {
    EXPECT_TRUE(domain_of({0, 5, 0, 4, 0, 3}).grown(2, k, i) == domain_of({-2, 7, 0, 4, -2, 5}));
}

TEST(domain, takes_a_real_only_if_it_is_whole) {
    iso::domain const cells{i.range(-2.0, 1e3)};
    EXPECT_EQ(cells.grown(2.0, i), iso::domain{i.range(-4, 1002)});
    EXPECT_TRUE(is_refused([] { i.range(0, 0.3 / 0.1); }, {"domain_test.cpp", "whole number", "2.9999"}));
    EXPECT_TRUE(is_refused([] { i.range(0, 1e30); }, {"whole number"}));
    EXPECT_TRUE(is_refused([&] { cells.grown(0.5, i); }, {"whole number", "0.5"}));
}

}  // namespace tests::domains
