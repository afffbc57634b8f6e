// Blocked arrays whose last block is short, with j for the blocks. Against plain loops.
#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::short_blocks {

inline constexpr auto summed = iso::scan(iso::forward(k), iso::initial(0.0),
                                         [](auto above, auto q) { return iso::tuple(above + q(), above + q()); });

inline constexpr auto summed_by_column = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto q) {
    for (int n = levels.lo() + 1; n < levels.hi(); ++n) q[n] += q[n - 1];
});

inline constexpr iso::stencil from_block_before = [](auto q) { return q(j - 1); };

BACKEND_SUITE(short_last_block);

TYPED_TEST(short_last_block, is_computed_once_and_leaves_its_padding) {
    int n = 0;
    for (box const all : {box{1, 17, -1, 3, 2, 7}, box{1, 10, 4, 5, 0, 3}})
        for (int const end : {1, 6, all.x1}) {
            auto const backend = varied<TypeParam>(n++);
            auto const cells = iso::with_last_block(domain_of(all), j, i.range(1, end));
            auto const expected = [&](int x, int y, int z) {
                number sum = noise(1)(x, y, z);
                for (int above = all.z0; above < z && (y < all.y1 - 1 || x < end); ++above)
                    sum += noise(1)(x, y, above);
                return sum;
            };
            auto by_scan = make(backend, all, noise(1));
            auto by_column = make(backend, all, noise(1));
            iso::run<summed>(backend, cells, iso::into(by_scan), by_scan);
            iso::run<summed_by_column>(backend, cells, iso::into(by_column));
            backend.wait();
            EXPECT_TRUE(holds(by_scan, all, expected, rounding<double>));
            EXPECT_TRUE(holds(by_column, all, expected, rounding<double>));
        }
}

TEST(short_last_block_refuses, what_would_tie_it_to_the_others_before_writing) {
    tuned_backend const backend;
    box const all{0, 8, 0, 2, 0, 3};
    auto const cells = iso::with_last_block(domain_of(all), j, i.range(0, 5));
    auto q = make(backend, box{0, 8, -1, 2, 0, 3});
    auto const in = make(backend, box{0, 8, -1, 2, 0, 3}, noise(1));
    EXPECT_TRUE(
        is_refused([&] { iso::run<from_block_before>(backend, cells, iso::into(q), q); }, {"output 1", "input 1"}));
    EXPECT_TRUE(
        is_refused([&] { iso::run<from_block_before>(backend, cells, iso::into(iso::on(domain_of(all), q)), in); },
                   {"output 1", "no domain of its own"}));
    EXPECT_TRUE(is_refused([&] { iso::with_last_block(domain_of(all), j, i.range(0, 9)); },
                           {"within [0, 8) along i", "[0, 9)"}));
    backend.wait();
    EXPECT_TRUE(is_untouched(q));
}

}  // namespace tests::short_blocks
