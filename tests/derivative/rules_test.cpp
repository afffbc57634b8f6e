// The derivative of each function, the conventions at ties and poles, and the derivatives that users give.
#include <array>
#include <cmath>

#include "support/fields.hpp"

namespace tests::derivative_rules {

inline constexpr box row{0, 37, 0, 1, 0, 1};

/// The result that `which` picks, of all functions of `x` and `y`.
constexpr auto pick(auto which, auto x, auto y) {
    using namespace iso;
    std::array const all{x / y,          fast_divide(x, y),
                         pow(x, y),      pow(x, 3),
                         sqrt(x),        exp(x),
                         expm1(x),       log(x),
                         log1p(x),       log10(x),
                         cbrt(x),        hypot(x, y),
                         sin(x),         cos(x),
                         tan(x),         asin(x),
                         acos(x),        atan(x),
                         atan2(x, -y),   sinh(x),
                         cosh(x),        tanh(x),
                         erf(x),         abs(x - y),
                         fmod(5 * x, y), min(x, y),
                         max(x, y),      copysign(x, y - 0.5)};
    auto picked = x;
    for (int n = 0; n < int(all.size()); ++n) picked = where(which == n, all[n], picked);
    return picked;
}

inline number plainly(int which, number x, number y) {
    using namespace std;
    std::array const all{x / y,   x / y,    pow(x, y),  x * x * x,      sqrt(x),      exp(x),    expm1(x),
                         log(x),  log1p(x), log10(x),   cbrt(x),        hypot(x, y),  sin(x),    cos(x),
                         tan(x),  asin(x),  acos(x),    atan(x),        atan2(x, -y), sinh(x),   cosh(x),
                         tanh(x), erf(x),   abs(x - y), fmod(5 * x, y), min(x, y),    max(x, y), copysign(x, y - 0.5L)};
    return all[which];
}

inline constexpr iso::stencil functions = [](auto x, auto y, auto which) { return pick(which(), x(), y()); };

BACKEND_SUITE(rules);

TYPED_TEST(rules, give_the_slopes_of_all_functions) {
    TypeParam const backend;
    box const points{0, 37, 0, 28, 0, 1};
    auto const within = [](unsigned seed) {
        return [=](int a, int b, int c) { return 0.125 + 0.75 * noise(seed)(a, b, c); };
    };
    auto const x = make(backend, points, within(1));
    auto const y = make(backend, points, within(2));
    auto const slope = [&](int by_x, int by_y) {
        return [=](int a, int b, int c) {
            number const h = 1e-7;
            auto const at = [&](number step) {
                return plainly(b, within(1)(a, b, c) + step * by_x, within(2)(a, b, c) + step * by_y);
            };
            return (at(h) - at(-h)) / (2 * h);
        };
    };
    auto first = make(backend, points);
    auto second = make(backend, points);

    iso::run<iso::tangent<functions, 0, 1>>(backend, domain_of(points), iso::into(first), x, y, iso::position(j), 2.0,
                                            -3.0);
    backend.wait();
    EXPECT_TRUE(holds(first, points, slope(2, -3), 1e-9));

    iso::run<iso::adjoint<functions, 0, 1>>(backend, domain_of(points), iso::into(first, second), x, y,
                                            iso::position(j), 1.0);
    backend.wait();
    EXPECT_TRUE(holds(first, points, slope(1, 0), 1e-9));
    EXPECT_TRUE(holds(second, points, slope(0, 1), 1e-9));
}

inline constexpr iso::stencil guarded = [](auto u) {
    auto root = iso::zero_like(u);
    iso::when(u() > 0, iso::into(root), [&] { root = iso::sqrt(u()); });
    return root + iso::where(u() > 0, iso::log(u()), 0) + iso::where(u() != 0, 1 / u(), 0) + iso::max(u(), 0) +
           iso::abs(u());
};

TYPED_TEST(rules, keep_the_nan_of_a_dropped_side_out_and_agree_on_ties) {
    TypeParam const backend;
    auto const value = [](int x, int, int) -> number { return x % 5 - 2; };
    auto const slope = [&](int x, int y, int z) -> number {
        number const u = value(x, y, z);
        return (u > 0 ? 0.5 / std::sqrt(u) + 1 / u : 0) + (u != 0 ? -1 / (u * u) : 0) + (u >= 0 ? 2 : -1);
    };
    auto const u = make(backend, row, value);
    auto found = make(backend, row);
    iso::run<iso::tangent<guarded, 0>>(backend, domain_of(row), iso::into(found), u, 1.0);
    backend.wait();
    EXPECT_TRUE(holds(found, row, slope, rounding<double>));
    found = make(backend, row);
    iso::run<iso::adjoint<guarded, 0>>(backend, domain_of(row), iso::into(found), u, 1.0);
    backend.wait();
    EXPECT_TRUE(holds(found, row, slope, rounding<double>));
}

/// A switch with the slope of a ramp, and a factor that counts as a constant.
inline constexpr iso::stencil regularised = [](auto u) {
    return iso::with_slopes(iso::where(u() > 0.5, 1.0, 0.0), u(), 10) + iso::stop_gradient(u()) * u();
};

TYPED_TEST(rules, take_the_slopes_that_a_user_gives) {
    TypeParam const backend;
    auto const u = make<float>(backend, row, noise(1));
    auto found = make<float>(backend, row);
    iso::run<regularised>(backend, domain_of(row), iso::into(found), u);
    backend.wait();
    EXPECT_TRUE(holds(
        found, row, [](int x, int y, int z) { return (noise(1)(x, y, z) > 0.5) + std::pow(noise(1)(x, y, z), 2); },
        rounding<float>));
    iso::run<iso::adjoint<regularised, 0>>(backend, domain_of(row), iso::into(found), u, 1.0);
    backend.wait();
    EXPECT_TRUE(holds(found, row, [](int x, int y, int z) { return 10 + noise(1)(x, y, z); }, rounding<float>));
}

inline constexpr iso::stencil cubic = [](auto u) { return u() * u() * u(i + 1); };

TYPED_TEST(rules, give_hessian_products_by_the_adjoint_of_a_tangent) {
    TypeParam const backend;
    box const read{0, 38, 0, 1, 0, 1};
    auto const u = make(backend, read, noise(1));
    auto const v = make(backend, read, noise(2));
    auto product = make(backend, read);
    iso::run<iso::adjoint<iso::tangent<cubic, 0>, 0>>(backend, domain_of(row), iso::into(product), u, v, 1.0);
    backend.wait();
    EXPECT_TRUE(holds(
        product, read,
        [](int x, int y, int z) {
            auto const a = noise(1);
            auto const b = noise(2);
            return (x < 37 ? 2 * (a(x + 1, y, z) * b(x, y, z) + a(x, y, z) * b(x + 1, y, z)) : 0) +
                   (x > 0 ? 2 * a(x - 1, y, z) * b(x - 1, y, z) : 0);
        },
        rounding<double>));
}

inline constexpr auto powers = iso::scan(iso::forward(k), iso::initial(1.0),
                                         [](auto below, auto x) { return iso::tuple(below * x(), below * x()); });
inline constexpr auto bent = [](auto x) {
    auto const curvature = iso::tangent<iso::tangent<powers, 0>, 0>(x, 1.0, 1.0);
    return iso::stop_gradient(x) * curvature + iso::with_slopes(2 * x, x, 5);
};

TYPED_TEST(rules, hold_for_tangents_within_a_program_and_in_a_reduction) {
    TypeParam const backend;
    box const column{0, 1, 0, 1, 0, 4};
    auto const x = make(backend, column, [](int, int, int) { return 3; });
    // The third derivatives of x, x^2, x^3 and x^4 add up to 6 + 24 x.
    EXPECT_EQ((iso::reduce<iso::tangent<bent, 0>>(backend, domain_of(column), iso::op::sum, x, 1.0)), 3 * 78 + 4 * 5);
}

inline constexpr iso::column untraced(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto u) {
    for (int const n : levels) out[n] = u[n] * u[n];
});

}  // namespace tests::derivative_rules

template <>
inline constexpr auto isotach::tangent<tests::derivative_rules::untraced, 0> =
    isotach::stencil([](auto u, auto du) { return 2 * u() * du(); });

namespace tests::derivative_rules {

TYPED_TEST(rules, of_a_column_kernel_are_the_users) {
    TypeParam const backend;
    auto const u = make(backend, row, noise(1));
    auto found = make(backend, row);
    iso::run<iso::tangent<untraced, 0>>(backend, domain_of(row), iso::into(found), u, 0.5);
    backend.wait();
    EXPECT_TRUE(holds(found, row, noise(1)));
}

}  // namespace tests::derivative_rules
