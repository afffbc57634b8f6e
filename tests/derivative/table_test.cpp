// Gradients by the entries of look-up tables, and the adjoints of computed conditions.
#include <cmath>
#include <isotach/derivative/checks.hpp>
#include <isotach/derivative/steps.hpp>
#include <vector>

#include "support/fields.hpp"

namespace tests::table_adjoints {

inline constexpr iso::dimension<"kelvin"> kelvin;

inline constexpr iso::stencil interpolated = [](auto t, auto table) {
    auto const below = iso::floor(4 * t());
    auto const n = iso::cast<int>(below);
    return iso::where(n < 3, table[n] + (4 * t() - below) * (table[n + 1] - table[n]), 0);
};

BACKEND_SUITE(table_adjoint);

TYPED_TEST(table_adjoint, adds_each_points_terms_to_the_entries_that_it_reads) {
    int count = 0;
    for (box const cells : {box{0, 1, 0, 1, 0, 1}, box{-3, 70, 2, 31, 0, 5}}) {
        auto const backend = varied<TypeParam>(++count);
        auto const t = make(backend, cells, noise(1));
        auto const seed = make(backend, cells, noise(2));
        auto table = iso::make_field<double>(backend, iso::domain{kelvin.range(-9, 4)});
        elements_along(table, kelvin).fill(noise(3));
        std::vector<number> expected(13);
        cells.for_each([&](int x, int y, int z) {
            number const below = std::floor(4 * noise(1)(x, y, z)), share = 4 * noise(1)(x, y, z) - below;
            if (below >= 3) return;
            expected.at(std::size_t(below + 9)) += (1 - share) * noise(2)(x, y, z);
            expected.at(std::size_t(below + 10)) += share * noise(2)(x, y, z);
        });
        auto gradient = iso::make_field<double>(backend, iso::domain{kelvin.range(-10, 6)});
        elements_along(gradient, kelvin).fill(sentinel);
        iso::run<iso::adjoint<interpolated, 1>>(backend, domain_of(cells), iso::into(gradient), t,
                                                iso::lookup(table, kelvin), seed);
        backend.wait();
        EXPECT_TRUE(elements_along(gradient, kelvin)
                        .holds({-9, 4, 0, 1, 0, 1}, [&](int n, int, int) { return expected.at(n + 9); }, 1e-12));
    }
}

inline constexpr iso::stencil departed = [](auto level, auto w, auto own, auto made) {
    auto const n = iso::clamp(level() + iso::cast<int>(3 * w()), 1, 6);
    return own.at(k, n)(i + 1) * made[7 - n] + w() * made[2];
};
inline constexpr auto remap = [](auto w, auto q, auto table) {
    return departed(iso::position(k), w, table, iso::lookup(q * q, k));
};

TEST(table_adjoint_tests, pass_for_levels_that_data_chooses) {
    tuned_backend const backend;
    box const cells{0, 19, -1, 2, 1, 7};
    auto const w =
        make(backend, cells, [](int x, int y, int z) { return (std::round(3 * noise(1)(x, y, z)) + 0.5) / 3; });
    auto const q = make(backend, cells, noise(2));
    auto const table = make(backend, cells.grown(1, 0), noise(3));
    auto out = make(backend, cells);
    auto const found =
        iso::check_derivatives<remap, 0, 1, 2>(backend, domain_of(cells), iso::into(out), w, q, iso::lookup(table, k));
    EXPECT_LT(found.dot_product_error, 1e-13);
    EXPECT_NEAR(found.taylor_order, 2, 0.05);
}

inline constexpr iso::stencil extrapolated = [](auto u, auto rate) { return rate() * u(i + 1) - u(i + 2); };
inline constexpr iso::stencil radiating = [](auto u, auto speed) {
    return u() - speed() * u(j - 1) * (u() - u(j - 1));
};

TEST(computed_conditions, have_adjoints) {
    tuned_backend const backend;
    box const interior{2, 6, -1, 3, 0, 2};
    box const all = interior.grown(3, 2);
    auto const linear = [](auto& u) {
        return iso::halo(iso::into(u), iso::computed<extrapolated>(iso::lower(i), 1.5), iso::even_mirror(j));
    };
    auto filled = make(backend, all, noise(1));
    auto by_u = make(backend, all, noise(2));
    iso::fill_halo(backend, domain_of(interior), linear(filled));
    iso::adjoint_fill_halo(backend, domain_of(interior), linear(by_u));
    EXPECT_LT(iso::dot_product_error(backend, make(backend, all, noise(1)), by_u, filled, make(backend, all, noise(2))),
              1e-14);

    auto const start = [&](double h) {
        auto const moved = [&](unsigned n) {
            return [=](int x, int y, int z) { return noise(n)(x, y, z) / 2 + h * noise(n + 5)(x, y, z); };
        };
        return std::array{make(backend, all, moved(1)), make(backend, all, moved(2))};
    };
    auto state = start(0);
    auto gradient = start(0);
    auto const step = [&](auto const& on, std::int64_t) {
        iso::fill_halo(on, domain_of(interior), iso::into(state[0]), iso::periodic(i),
                       iso::computed<radiating>(iso::upper(j), state[1]));
    };
    auto const weights = make(backend, all, noise(9));
    iso::reverse_steps(backend, {.steps = 2, .memory = 1 << 20}, state, iso::into(gradient), step, [&](std::int64_t n) {
        if (n == 2) iso::copy(backend, iso::into(gradient[0]), weights);
    });
    auto const cost = [&](double h) {
        state = start(h);
        step(backend, 0), step(backend, 1);
        return iso::dot_product(backend, state[0], weights);
    };
    double const slope =
        iso::dot_product(backend, std::array{make(backend, all, noise(6)), make(backend, all, noise(7))}, gradient);
    EXPECT_NEAR((cost(1e-5) - cost(-1e-5)) / 2e-5, slope, 1e-7 * std::abs(slope));
}

}  // namespace tests::table_adjoints
