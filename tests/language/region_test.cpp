// Pieces in several dimensions, and limits that a program computes.
#include <algorithm>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::regions {

/// One-sided on a corner and two edges, so it needs no halo below along i, nor above along j.
inline constexpr auto cornered = iso::piecewise(
    iso::first(i) && iso::last(j, 2), [](auto f) { return 100 * f(i + 1, j - 1); },  //
    iso::first(i), [](auto f) { return 2 * f(j + 1); },                              //
    iso::last(j, 2), [](auto f) { return 3 * f(i - 1); },                            //
    iso::elsewhere, [](auto f) { return f(i - 1, j + 2); });

/// Only the first two pieces together cover the lowest level.
inline constexpr auto patched = iso::piecewise(
    iso::first(k) && iso::before(j, iso::input<1>), [](auto, auto) { return 1; },  //
    iso::from(j, iso::input<1>) && iso::first(k), [](auto, auto) { return 2; },    //
    iso::elsewhere, [](auto f, auto) { return f(k - 1); });

inline constexpr iso::stencil halves = [](auto n) { return iso::tuple(iso::cast<int>(n()) / 2, n() + 0.5); };

inline constexpr auto computed_limits = [](auto f, auto n) {
    auto const [half, unused] = halves(n);
    auto const band = iso::piecewise(iso::between(k, half, n - 1), increment, iso::elsewhere, identity);
    return patched(band(f), iso::max(n - 4, 1)) + iso::at_level(k, n % 3, f);
};

TEST(region_reach, leaves_out_what_earlier_pieces_cover) {
    auto const whole = domain_of({0, 6, 0, 5, 0, 3});
    EXPECT_TRUE((iso::reach<cornered, 0>.around(whole) == domain_of({0, 5, 1, 5, 0, 3})));
    EXPECT_TRUE(
        (iso::reach<cornered, 0>.around(domain_of({0, 1, 3, 5, 0, 3}).within(whole)) == domain_of({1, 2, 2, 4, 0, 3})));
}

BACKEND_SUITE(region);

TYPED_TEST(region, lies_along_several_dimensions_in_every_part) {
    box const all{-2, 19, 1, 7, 0, 3};
    auto const want = [&](int x, int y, int z) {
        bool const is_west = x == all.x0;
        bool const is_north = y >= all.y1 - 2;
        if (is_west) return is_north ? 100 * ramp(x + 1, y - 1, z) : 2 * ramp(x, y + 1, z);
        return is_north ? 3 * ramp(x - 1, y, z) : ramp(x - 1, y + 2, z);
    };
    std::size_t n = 0;
    for (auto const& [x0, x1] : {std::pair{-2, 19}, {-2, -1}, {-1, 19}, {-2, 3}})
        for (int y0 = all.y0; y0 < all.y1; ++y0)
            for (int y1 = y0 + 1; y1 <= all.y1; ++y1) {
                auto const backend = varied<TypeParam>(++n);
                box const part{x0, x1, y0, y1, 0, 3};
                auto const where = domain_of(part).within(domain_of(all));
                auto f = iso::make_field<double>(backend, iso::reach<cornered, 0>.around(where));
                elements_of(f).fill(ramp);
                auto out = make(backend, all);
                iso::run<cornered>(backend, where, iso::into(out), f);
                ASSERT_TRUE(holds(out, part, want)) << part;
            }
}

TYPED_TEST(region, takes_limits_that_the_program_computes) {
    TypeParam const backend;
    box const all{0, 13, 0, 6, 0, 9};
    auto const f = make(backend, all, ramp);
    for (int const n : {0, 4, 7, 9, 20}) {
        auto out = make(backend, all);
        iso::run<computed_limits>(backend, domain_of(all), iso::into(out), f, n);
        auto const want = [&](int x, int y, int z) {
            number const banded = ramp(x, y, z - 1) + (n / 2 <= z - 1 && z - 1 < n - 1 ? 1 : 0);
            return (z > 0 ? banded : y < std::max(n - 4, 1) ? 1 : 2) + ramp(x, y, n % 3);
        };
        ASSERT_TRUE(holds(out, all, want)) << n;
    }
}

TYPED_TEST(region, is_refused_beyond_the_whole_along_any_of_its_dimensions) {
    TypeParam const backend;
    box const all{0, 5, 0, 4, 0, 3};
    auto const f = make(backend, all.grown(3, 3), ramp);
    auto out = make(backend, all.grown(1, 1));
    auto const run_on = [&](box points) {
        iso::run<cornered>(backend, domain_of(all), iso::into(iso::on(domain_of(points), out)), f);
    };
    EXPECT_TRUE(is_refused([&] { run_on(all.grown(1, 0)); }, {"piecewise stencil along i", "[0, 5)", "[-1, 6)"}));
    EXPECT_TRUE(is_refused([&] { run_on({0, 5, 0, 5, 0, 3}); }, {"along j", "[0, 4)", "isotach::staggered"}));
    EXPECT_TRUE(is_untouched(out));
}

}  // namespace tests::regions
