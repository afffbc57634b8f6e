// Adaptors give the elements of a SID other indices, for reading and for writing.
#include <algorithm>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::adaptors {

BACKEND_SUITE(adaptor);

inline constexpr box all{-3, 21, 2, 9, -1, 4};

TYPED_TEST(adaptor, slices_any_dimension_of_an_input_or_an_output) {
    TypeParam const backend{};
    formula const given = whole_numbers(1);
    auto const u = make(backend, all, given);
    auto out = make(backend, all);
    iso::run<product>(backend, domain_of(all), iso::into(out), iso::sliced(u, k, 2), iso::sliced(u, i, -2));
    EXPECT_TRUE(holds(out, all, [&](int x, int y, int z) { return given(x, y, 2) * given(-2, y, z); }));

    auto plane = make(backend, all);
    auto const row = iso::sliced(plane, j, 8);
    iso::copy(backend, iso::into(row), iso::sliced(u, j, 3));
    EXPECT_TRUE(holds(plane, box{-3, 21, 8, 9, -1, 4}, [&](int x, int, int z) { return given(x, 3, z); }));
    EXPECT_TRUE(is_refused([&] { iso::sliced(u, k, 4); }, {"k = 4", "[-1, 4)"}));
    EXPECT_TRUE(is_refused([&] { iso::sliced(u, k, ~0ULL); }));
}

TYPED_TEST(adaptor, steps_either_way_from_any_offset) {
    TypeParam const backend{};
    formula const given = whole_numbers(2);
    auto const u = make(backend, all, given);
    for (int const by : {-5, -1, 1, 2, 3, 40})
        for (int const offset : {-4, 0, 1, 7}) {
            auto const coarse = iso::stepped(iso::stepped(u, j, 2), i, by, offset);
            box expected{99, -99, 1, 5, -1, 4};
            for (int n = -40; n <= 40; ++n)
                if (by * n + offset >= all.x0 && by * n + offset < all.x1)
                    expected.x0 = std::min(expected.x0, n), expected.x1 = n + 1;
            ASSERT_EQ(coarse.bounds().empty(), expected.x0 > expected.x1);
            if (coarse.bounds().empty()) continue;
            ASSERT_TRUE(coarse.bounds() == domain_of(expected)) << by << ' ' << offset;
            auto out = make(backend, expected);
            iso::copy(backend, iso::into(out), coarse);
            EXPECT_TRUE(holds(out, expected, [&](int x, int y, int z) { return given(by * x + offset, 2 * y, z); }));
        }
    EXPECT_TRUE(is_refused([&] { iso::stepped(u, i, 0); }, {"not 0"}));
}

TYPED_TEST(adaptor, renames_blocks_and_takes_computed_fields) {
    TypeParam const backend{};
    formula const given = whole_numbers(3);
    auto const u = make(backend, all, given);
    // The blocks lie along k, and the old k along j.
    auto const blocks = iso::blocked(iso::renamed(iso::sliced(u, j, 5), k, j), i, 8, k);
    box const cut{0, 8, -1, 4, 0, 3};
    ASSERT_TRUE(blocks.bounds() == domain_of(cut));
    auto out = make(backend, cut);
    iso::run<product>(backend, domain_of(cut), iso::into(out), blocks,
                      iso::renamed(iso::stepped(iso::position(i), i, -3, 1), i, k));
    EXPECT_TRUE(holds(out, cut, [&](int x, int y, int z) { return given(-3 + x + 8 * z, 5, y) * (1 - 3 * z); }));
    EXPECT_TRUE(is_refused([&] { iso::blocked(iso::sliced(u, k, 0), i, 7, k); }, {"7 points", "24 points along i"}));
}

TYPED_TEST(adaptor, keeps_the_check_for_overlap) {
    TypeParam const backend{};
    auto u = make(backend, box{0, 8, 0, 4, 0, 2}, ramp);
    auto const even = iso::stepped(u, j, 2);
    EXPECT_TRUE(is_refused([&] { iso::copy(backend, iso::into(even), u); }, {"overlap"}));
    iso::copy(backend, iso::into(even), iso::stepped(u, j, 2, 1));
    EXPECT_TRUE(holds(u, box{0, 8, 0, 4, 0, 2}, [](int x, int y, int z) { return ramp(x, y | 1, z); }));
}

}  // namespace tests::adaptors
