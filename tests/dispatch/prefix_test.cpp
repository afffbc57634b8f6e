// Prefixes along one dimension.
#include <cstdint>
#include <vector>

#include "support/matrices.hpp"
#include "support/refusal.hpp"

namespace tests::prefixes {

BACKEND_SUITE(prefix);

TYPED_TEST(prefix, sums_a_long_line_with_the_initial_value_once) {
    std::size_t n = 0;
    for (int const length : {0, 1, 31, 32, 33, 1023, 1025, 1000003}) {
        auto const backend = varied<TypeParam>(2 * n++);
        box const all{-3, length - 3, 0, 1, 0, 1};
        auto u = make<int>(backend, all, whole_numbers(1));
        auto out = make<int>(backend, all.grown(1, 0));
        std::vector<int> sums{5};
        all.for_each([&](int x, int y, int z) { sums.push_back(sums.back() + int(whole_numbers(1)(x, y, z))); });

        EXPECT_EQ(iso::reduce<identity>(backend, domain_of(all), iso::op::sum.from(5), u), sums.back());
        iso::exclusive_prefix<identity>(backend, domain_of(all), i, iso::into(out), iso::op::sum.from(5), u);
        ASSERT_TRUE(holds(out, all, [&](int x, int, int) { return sums[x + 3]; })) << length;
        iso::inclusive_prefix<identity>(backend, domain_of(all), i, iso::into(u), iso::op::sum.from(5), u);
        ASSERT_TRUE(holds(u, all, [&](int x, int, int) { return sums[x + 4]; })) << length;
    }
}

template <class Backend>
void expect_products(auto along, box all, std::size_t trial) {
    auto const backend = varied<Backend>(trial);
    constexpr bool in_rows = std::is_same_v<decltype(along), iso::dimension<"i">>;
    auto const blank = [&] { return make<std::uint32_t>(backend, all); };
    auto a = blank(), b = blank(), c = blank(), d = blank();
    iso::inclusive_prefix<as_matrix>(backend, domain_of(all), along, iso::into(a, b, c, d),
                                     iso::op::fold<times>(first_factor), make<int>(backend, all, whole_numbers(1)));
    std::vector<matrix> products;
    auto const place = [&](int x, int y, int z) { return x + all.x1 * (y + std::size_t(all.y1) * z); };
    all.for_each([&](int x, int y, int z) {
        bool const starts = (in_rows ? x : z) == 0;
        matrix const before = starts ? first_factor : products[in_rows ? place(x - 1, y, z) : place(x, y, z - 1)];
        products.push_back(times_that_of(before, whole_numbers(1)(x, y, z)));
    });
    EXPECT_TRUE(holds(a, all, [&](int x, int y, int z) { return products[place(x, y, z)].template get<0>(); })) << all;
    EXPECT_TRUE(holds(d, all, [&](int x, int y, int z) { return products[place(x, y, z)].template get<3>(); })) << all;
}

TYPED_TEST(prefix, keeps_the_order_along_any_dimension) {
    std::size_t n = 0;
    for (box const all : {box{0, 20011, 0, 2, 0, 2}, box{0, 3, 0, 2, 0, 9001}, box{0, 67, 0, 45, 0, 7}}) {
        expect_products<TypeParam>(i, all, 2 * n);
        expect_products<TypeParam>(k, all, 2 * n++);
    }
}

TYPED_TEST(prefix, is_refused_in_place_of_a_neighbour) {
    TypeParam const backend;
    auto u = make<int>(backend, {0, 9, 0, 1, 0, 1});
    auto const shifted = view_of(u.origin() + 1, {0, 8, 0, 1, 0, 1}, {1, 0, 0});
    EXPECT_TRUE(is_refused(
        [&] {
            iso::inclusive_prefix<identity>(backend, shifted.bounds(), i, iso::into(shifted), iso::op::sum.from(5), u);
        },
        {"overlaps"}));
    EXPECT_TRUE(is_untouched(u));
}

}  // namespace tests::prefixes
