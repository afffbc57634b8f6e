// Inexact arithmetic, which a compiler would like to contract, gives the bits of `naive` in every kind of program.
#include <cstddef>
#include <vector>

#include "support/fields.hpp"

namespace tests::same_arithmetic {

inline constexpr iso::stencil curvature = [](auto u) { return 0.3 * (u(i + 1) + u(i - 1)) - 0.7 * u() * u(j - 1); };
inline constexpr iso::stencil flux = [](auto c, auto w, auto dt) {
    return (c(i + 1) * c() - w() * w()) / (1.1 + iso::exp(w())) + iso::sin(dt()) * c(j + 1);
};
/// The second input is float, so its functions run beside packs of double.
inline constexpr auto stages = [](auto u, auto w, auto dt) { return curvature(flux(curvature(u), w, dt)); };

inline constexpr auto sweep = iso::scan(
    iso::forward(k), [](auto u) { return u() / 3; },
    [](auto below, auto u) { return 0.9 * below * u() + iso::tanh(u() - 0.1 * below); });

/// Turns pairs of neighbours, in the form that g++'s vectoriser fuses.
inline constexpr auto turn = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto u) {
    double wind[4] = {0.1, 0.2, 0.3, 0.4};
    for (int n : levels) {
        double const c = iso::cos(u[n]);
        double const s = iso::pow(u[n], 1.5);
        for (int turns = 0; turns < 9 * u[n]; ++turns)
            for (int m = 0; m < 4; m += 2) {
                double const east = wind[m];
                wind[m] = east * c - wind[m + 1] * s;
                wind[m + 1] = wind[m + 1] * c + east * s;
            }
        out[n] = wind[n & 3] * u[n] + iso::log(1 + u[n]);
    }
});

number inexact_noise(int x, int y, int z) {
    static formula const values = noise(1);
    return values(x, y, z) / 1.1L;
}

/// Runs `launch(backend, domain, out, u)` on `naive` with fields, and on the tuned backend with views.
template <class T>
void expect_as_on_naive(auto const& launch) {
    std::vector<layout> const layouts = foreign_layouts();
    std::size_t n = 0;
    for (box cells : awkward_boxes()) {
        cells.z1 += 4;
        box const all = cells.grown(3, 3);
        auto want = make<T>(iso::naive{}, cells);
        auto const u = make<T>(iso::naive{}, all, inexact_noise);
        launch(iso::naive{}, cells, want, u);

        auto const backend = varied<tuned_backend>(++n);
        layout const shape = n % 2 == 0 ? layout{} : layouts[n / 2 % layouts.size()];
        foreign<T> out(cells, shape);
        foreign<T> const in(all, shape, inexact_noise);
        launch(backend, cells, out.view, in.view);
        backend.wait();
        ASSERT_TRUE(holds(out.view, cells, elements_of(want).read())) << cells << ", " << shape.name;
    }
}

TEST(same_arithmetic, through_stages) {
    expect_as_on_naive<double>([](auto const& backend, box cells, auto& out, auto const& u) {
        auto const w = make<float>(backend, cells.grown(3, 3), noise(2));
        iso::run<stages>(backend, domain_of(cells), iso::into(out), u, w, 0.3);
        backend.wait();
    });
}

TEST(same_arithmetic, in_a_scan) {
    expect_as_on_naive<float>([](auto const& backend, box cells, auto& out, auto const& u) {
        iso::run<sweep>(backend, domain_of(cells), iso::into(out), u);
    });
}

TEST(same_arithmetic, in_a_column_kernel) {
    expect_as_on_naive<double>([](auto const& backend, box cells, auto& out, auto const& u) {
        iso::run<turn>(backend, domain_of(cells), iso::into(out), u);
    });
}

/// The same contraction on both sides would go unnoticed in a comparison of backends.
[[gnu::noinline]] void subtract_and_add(double* __restrict to, double const* a, double const* b, double const* c) {
    to[0] = a[0] * b[0] - c[0];
    to[1] = a[1] * b[1] + c[1];
}

TEST(same_arithmetic, is_not_contracted) {
    double const volatile unknown = 1 + 0x1p-30;
    double const factors[] = {unknown, unknown};
    double const rounded[] = {1 + 0x1p-29, -1 - 0x1p-29};
    double errors[2];
    subtract_and_add(errors, factors, factors, rounded);
    EXPECT_EQ(errors[0], 0);
    EXPECT_EQ(errors[1], 0);
}

}  // namespace tests::same_arithmetic
