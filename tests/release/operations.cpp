// Boundaries, reductions and prefixes. Never edit this to follow a break; see README.md.
#include "release/model.hpp"

namespace release::operations {

inline constexpr iso::stencil extrapolate = [](auto u) { return 2 * u(i - 1) - u(i - 2); };

TEST(release, boundaries) {
    numbers const start{0, 1, 2, 3, 5, 0};
    numbers a = start, b = start, c = start, faces{0, 1, 2, 3, 5, 8, 0};
    iso::fill_halo(serial, four, iso::into(line(a, -1)), iso::periodic(i));
    iso::fill_halo(
        serial, four,
        iso::halo(iso::into(line(b, -1)), iso::constant(iso::lower(i), 9), iso::zero_gradient(iso::upper(i))),
        iso::halo(iso::into(line(c, -1)), iso::even_mirror(iso::lower(i)), iso::computed<extrapolate>(iso::upper(i))),
        iso::halo(iso::into(line(faces, -1)), iso::staggered(i), iso::odd_mirror(i)));
    EXPECT_EQ(a, (numbers{5, 1, 2, 3, 5, 1}));
    EXPECT_EQ(b, (numbers{9, 1, 2, 3, 5, 5}));
    EXPECT_EQ(c, (numbers{1, 1, 2, 3, 5, 7}));
    EXPECT_EQ(faces, (numbers{-2, 0, 2, 3, 5, 0, -5}));
}

inline constexpr auto multiply = [] ISOTACH_HOST_DEVICE(double a, double b) { return a * b; };

TEST(release, reductions) {
    numbers in{2, -3, 7, 1};
    auto const [sum, exact, least, most, lowest, highest, any, all, product] = iso::reduce<same>(
        serial, four,
        iso::tuple(iso::op::sum.from(10.0), iso::op::exact_sum, iso::op::min, iso::op::max, iso::op::argmin,
                   iso::op::argmax, iso::op::any, iso::op::all, iso::op::fold<multiply>(0.5)),
        line(in));
    EXPECT_EQ((numbers{sum, exact, least, most, product}), (numbers{17, 7, -3, 7, -21}));
    EXPECT_TRUE(any && all && lowest && highest && lowest[i] == 1 && highest[i] == 2);
}

TEST(release, reductions_into_fields_and_prefixes) {
    numbers in{2, -3, 7, 1}, with(4), without(4);
    double total = 0;
    iso::reduce<same>(serial, four, iso::into(iso::view(&total, iso::domain{}, {})), iso::op::sum, line(in));
    iso::inclusive_prefix<same>(serial, four, i, iso::into(line(with)), iso::op::sum, line(in));
    iso::exclusive_prefix<same>(serial, four, i, iso::into(line(without)), iso::op::sum, line(in));
    EXPECT_EQ(total, 7);
    EXPECT_EQ(with, (numbers{2, -1, 6, 7}));
    EXPECT_EQ(without, (numbers{0, 2, -1, 6}));
}

}  // namespace release::operations
