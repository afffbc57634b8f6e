// Adjoints of whole programs: where they write, what they may not read, and the library's own tests of them.
#include <cmath>
#include <isotach/derivative/checks.hpp>
#include <isotach/explain/explain.hpp>
#include <limits>

#include "support/fields.hpp"
#include "support/refusal.hpp"

namespace tests::adjoints {

inline constexpr iso::stencil laplacian = [](auto u) { return u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1) - 4 * u(); };
inline constexpr iso::stencil squared = [](auto u) { return u() * u(); };
inline constexpr auto of_squares = [](auto u) { return laplacian(squared(u)); };

BACKEND_SUITE(adjoint);

TYPED_TEST(adjoint, writes_the_halo_and_ignores_corners_that_no_result_reads) {
    int n = 0;
    for (box const cells : {box{0, 1, 0, 1, 0, 1}, box{-3, 34, 2, 7, 0, 2}, box{5, 136, -9, 12, 1, 4}}) {
        auto const backend = varied<TypeParam>(++n);
        box const read = cells.grown(1, 1);
        auto const is_corner = [&](int x, int y, int z) {
            return !cells.grown(1, 0).contains(x, y, z) && !cells.grown(0, 1).contains(x, y, z);
        };
        auto const u =
            make(backend, read, [&](int x, int y, int z) { return is_corner(x, y, z) ? NAN : noise(1)(x, y, z); });
        auto const seed = make(backend, cells, noise(2));
        auto const expected = [&](int x, int y, int z) {
            auto const at = [&](int a, int b) { return cells.contains(a, b, z) ? noise(2)(a, b, z) : 0; };
            return 2 * noise(1)(x, y, z) * (at(x + 1, y) + at(x - 1, y) + at(x, y + 1) + at(x, y - 1) - 4 * at(x, y));
        };
        auto gradient = make(backend, cells.grown(2, 3));
        iso::run<iso::adjoint<of_squares, 0>>(backend, domain_of(cells), iso::into(gradient), u, seed);
        backend.wait();
        EXPECT_TRUE(holds(gradient, read, expected, rounding<double>));

        gradient = make(backend, cells.grown(2, 3));
        iso::run<iso::adjoint<of_squares, 0>>(backend, domain_of(cells), iso::into(iso::added_to(gradient)), u, seed);
        backend.wait();
        EXPECT_TRUE(holds(
            gradient, read, [&](int x, int y, int z) { return sentinel(x, y, z) + expected(x, y, z); },
            rounding<double>));

        auto small = make(backend, cells, sentinel, "small");
        EXPECT_TRUE(is_refused(
            [&] { iso::run<iso::adjoint<of_squares, 0>>(backend, domain_of(cells), iso::into(small), u, seed); },
            {"small"}));
    }
}

ISOTACH_BUNDLE(constants, rate, levels, profile);

inline constexpr auto falling = iso::scan(iso::backward(k), iso::initial(0.0), [](auto flux, auto q, auto given) {
    auto const melted = given.rate * iso::tanh(flux * given.profile());
    return iso::tuple(flux + q(i + 1) - melted, iso::tuple(q() + melted, flux));
});
inline constexpr auto smoothed = iso::piecewise(
    iso::first(k), [](auto q) { return q() * q(k + 1); }, iso::last(k), [](auto q) { return q(k - 1); }, iso::elsewhere,
    [](auto q) { return q(k + 1) - 2 * q() + q(k - 1); });
inline constexpr auto precipitation = [](auto q, auto given) {
    auto [wetted, flux] = falling(q, given);
    return iso::tuple(smoothed(wetted) * iso::last_level(k, q), iso::first_level(k, flux));
};

TYPED_TEST(adjoint, of_scans_pieces_levels_and_parameters_passes_both_tests) {
    TypeParam const backend;
    box const cells{-2, 35, 0, 3, 1, 10};
    auto const q = make(backend, cells.grown(1, 0), noise(1));
    auto profile = iso::make_field<double>(backend, iso::domain{k.range(1, 10)});
    elements_along(profile, k).fill(noise(2));
    auto out = make(backend, cells);
    auto surface = iso::make_field<double>(backend, iso::domain{i.range(-2, 35), j.range(0, 3)});
    auto const found = iso::check_derivatives<precipitation, 0, 1>(backend, domain_of(cells), iso::into(out, surface),
                                                                   q, constants{0.4, 9, iso::view(profile)});
    EXPECT_LT(found.dot_product_error, 1e-13);
    EXPECT_NEAR(found.taylor_order, 2, 0.05);
    EXPECT_TRUE(is_untouched(out));
}

inline constexpr iso::stencil mistaken = [](auto u) { return iso::with_slopes(u() * u(), u(), 2.001 * u()); };

TEST(taylor_test, shows_a_wrong_slope_and_a_linear_cost) {
    box const cells{0, 9, 0, 2, 0, 2};
    auto const u = make(tuned_backend{}, cells, noise(1));
    auto out = make(tuned_backend{}, cells);
    auto const found = iso::check_derivatives<mistaken, 0>(tuned_backend{}, domain_of(cells), iso::into(out), u);
    EXPECT_LT(found.dot_product_error, 1e-13);
    EXPECT_NEAR(found.taylor_order, 1, 0.05);
    EXPECT_EQ(iso::taylor_order([](double h) { return 1 + 3 * h; }, 3, 0.1), std::numeric_limits<double>::infinity());
    EXPECT_TRUE(std::isnan(iso::taylor_order([](double h) { return std::sqrt(-h); }, 3, 0.1)));
    EXPECT_DOUBLE_EQ(iso::dot_product_error(tuned_backend{}, 2.0, 3.0, 1.0, 8.0), 0.25);
}

inline constexpr auto sums =
    iso::scan(iso::forward(k), [](auto u) { return u(); }, [](auto below, auto u) { return below * u(); });

TEST(adjoint_plan, can_be_explained) {
    box const cells{0, 9, 0, 2, 0, 4};
    auto const u = make(tuned_backend{}, cells, noise(1));
    auto gradient = make(tuned_backend{}, cells);
    auto const passes =
        iso::explain_passes<iso::adjoint<sums, 0>>(tuned_backend{}, domain_of(cells), iso::into(gradient), u, u);
    EXPECT_NE(passes.find("downwards"), std::string::npos) << passes;
    EXPECT_TRUE(is_untouched(gradient));
}

TYPED_TEST(adjoint, of_a_fill_is_its_transpose) {
    TypeParam const backend;
    box const interior{2, 5, -1, 3, 0, 2};
    box const all = interior.grown(7, 2, 2);
    auto const check = [&](auto... conditions) {
        auto filled = make(backend, all, noise(1));
        auto gradient = make(backend, all, noise(2));
        iso::fill_halo(backend, domain_of(interior), iso::into(filled), conditions...);
        iso::adjoint_fill_halo(backend, domain_of(interior), iso::into(gradient), conditions...);
        EXPECT_LT(iso::dot_product_error(backend, make(backend, all, noise(1)), gradient, filled,
                                         make(backend, all, noise(2))),
                  1e-14);
    };
    check(iso::periodic(i), iso::odd_mirror(iso::lower(j)), iso::zero_gradient(iso::upper(j)),
          iso::constant(iso::upper(k), 0));
    check(iso::staggered(i), iso::odd_mirror(i), iso::even_mirror(j), iso::periodic(k));
}

}  // namespace tests::adjoints
