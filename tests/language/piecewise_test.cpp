// Piecewise stencils: each piece has its own reach, and pieces are anchored to the whole domain.
#include <algorithm>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::pieces {

template <auto d>
inline constexpr auto next_or_own =
    iso::piecewise(iso::last(d), identity, iso::elsewhere, [](auto f) { return f(d + 1); });

inline constexpr auto ends = iso::piecewise(
    iso::first(k, 1), [](auto f) { return iso::tuple(f(i + 2), 1); },  //
    iso::first(k, 2), [](auto f) { return iso::tuple(f(k - 1), 2); },  //
    iso::last(k, 1), [](auto) { return iso::tuple(0, 3); },            //
    iso::elsewhere, [](auto f) { return iso::tuple(f(k - 2) + f(k + 1), 4); });

inline constexpr auto sponge = iso::piecewise(
    iso::from(k, iso::input<2>), [](auto u, auto rate, auto) { return u() * (1 - rate()); }, iso::elsewhere,
    [](auto u, auto, auto) { return u(); });

inline constexpr auto beyond = [](auto f) { return star(next_or_own<k>(f)); };

static_assert(iso::reach<ends, 0>.lo(k) == -2 && iso::reach<ends, 0>.hi(k) == 1 && iso::reach<ends, 0>.hi(i) == 2);

TEST(piecewise_reach, follows_the_pieces_that_apply) {
    auto const whole = domain_of({0, 4, 0, 3, 0, 8});
    EXPECT_TRUE((iso::reach<ends, 0>.around(whole) == domain_of({0, 6, 0, 3, 0, 8})));
    EXPECT_TRUE(
        (iso::reach<ends, 0>.around(domain_of({0, 4, 0, 3, 4, 6}).within(whole)) == domain_of({0, 4, 0, 3, 2, 7})));
    EXPECT_TRUE((iso::reach<ends, 0>.around(domain_of({0, 4, 0, 3, 7, 8}).within(whole)).empty()));
    EXPECT_TRUE((iso::reach<sponge, 0>.around(whole) == whole && iso::reach<sponge, 1>.around(whole) == whole));
}

BACKEND_SUITE(piecewise);

TYPED_TEST(piecewise, reads_nothing_past_the_last_level) {
    for (layout const& shape : foreign_layouts()) {
        box const all{0, 19, -1, 4, 0, 9};
        foreign<> const f(all, shape, ramp);
        foreign<> const out(all, shape);
        iso::run<next_or_own<k>>(TypeParam{}, domain_of(all), iso::into(out.view), f.view);
        ASSERT_TRUE(holds(out.view, all, [](int x, int y, int z) { return ramp(x, y, std::min(z + 1, 8)); }))
            << shape.name;
    }
}

TYPED_TEST(piecewise, reads_nothing_past_the_end_of_a_row) {
    std::vector<layout> const layouts = foreign_layouts();
    std::size_t n = 0;
    for (box const all : awkward_boxes()) {
        layout const& shape = layouts[++n % 2 == 0 ? 0 : n / 2 % layouts.size()];
        foreign<float> const f(all, shape, ramp);
        foreign<float> const out(all, shape);
        iso::run<next_or_own<i>>(varied<TypeParam>(n), domain_of(all), iso::into(out.view), f.view);
        auto const want = [&](int x, int y, int z) { return ramp(std::min(x + 1, all.x1 - 1), y, z); };
        ASSERT_TRUE(holds(out.view, all, want)) << shape.name;
    }
}

TYPED_TEST(piecewise, is_anchored_to_the_whole_in_every_part) {
    TypeParam const backend;
    box const all{0, 21, 0, 7, -3, 5};
    auto const want = [](int x, int y, int z) -> number {
        return z == -3   ? ramp(x + 2, y, z)
               : z == -2 ? ramp(x, y, z - 1)
               : z == 4  ? 0
                         : ramp(x, y, z - 2) + ramp(x, y, z + 1);
    };
    auto const which = [](int, int, int z) { return z == -3 ? 1 : z == -2 ? 2 : z == 4 ? 3 : 4; };
    for (int lo = all.z0; lo < all.z1; ++lo)
        for (int hi = lo + 1; hi <= all.z1; ++hi) {
            box const part{0, 21, 0, 7, lo, hi};
            auto const where = domain_of(part).within(domain_of(all));
            // The input has exactly what this part needs, which may be nothing.
            auto f = iso::make_field<double>(backend, iso::reach<ends, 0>.around(where));
            elements_of(f).fill(ramp);
            auto out = make(backend, all);
            auto piece = make<int>(backend, all);
            iso::run<ends>(backend, where, iso::into(out, piece), f);
            ASSERT_TRUE(holds(out, part, want)) << part;
            ASSERT_TRUE(holds(piece, part, which)) << part;
        }
}

TYPED_TEST(piecewise, takes_a_limit_at_run_time_and_keeps_the_precision) {
    TypeParam const backend;
    box const all{0, 37, 0, 5, 0, 9};
    for (int const top : {-4, 0, 3, 8, 9, 20}) {
        auto u = make<float>(backend, all, noise(1));
        auto rate = iso::make_field<float>(backend, iso::domain{k.range(top, 9)});
        elements_along(rate, k).fill([](int z, int, int) { return 0.1F * float(z); });
        iso::run<sponge>(backend, domain_of(all), iso::into(u), u, rate, top);
        auto const want = [&](int x, int y, int z) {
            float const volatile factor = z >= top ? 0.1F * float(z) : 0;
            return float(noise(1)(x, y, z)) * (1 - factor);
        };
        ASSERT_TRUE(holds(u, all, want)) << top;
    }
}

TYPED_TEST(piecewise, is_refused_beyond_the_whole_or_with_overlapping_ends) {
    TypeParam const backend;
    box const all{0, 5, 0, 4, 0, 3};
    auto const f = make(backend, all.grown(2, 2, 2), ramp, "f");
    auto out = make(backend, all);
    auto piece = make<int>(backend, all);
    EXPECT_TRUE(is_refused([&] { iso::run<beyond>(backend, domain_of(all), iso::into(out), f); },
                           {"piecewise stencil along k", "[0, 3)", "[-1, 4)"}));
    EXPECT_TRUE(is_refused([&] { iso::run<ends>(backend, domain_of({0, 5, 0, 4, 0, 2}), iso::into(out, piece), f); },
                           {"first 2", "last 1", "overlap"}));
    auto const narrow = make(backend, all, ramp, "narrow");
    EXPECT_TRUE(is_refused([&] { iso::run<ends>(backend, domain_of(all), iso::into(out, piece), narrow); },
                           {"\"narrow\"", "[0, 7) along i"}));
    EXPECT_TRUE(
        is_refused([&] { return domain_of(all.grown(0, 1)).within(domain_of(all)); }, {"within its whole", "along j"}));
    auto const tall = iso::domain{i.range(0, 5), j.range(0, 4), k.range(0, iso::index{1} << 31)};
    EXPECT_TRUE(
        is_refused([&] { iso::run<ends>(backend, domain_of(all).within(tall), iso::into(out, piece), f); }, {"2^30"}));
    EXPECT_TRUE(is_untouched(out));

    iso::run<beyond>(backend, domain_of(all).within(domain_of(all.grown(0, 0, 1))), iso::into(out), f);
    EXPECT_TRUE(holds(out, all, star_of([](int x, int y, int z) { return ramp(x, y, std::min(z + 1, 3)); })));
}

}  // namespace tests::pieces
