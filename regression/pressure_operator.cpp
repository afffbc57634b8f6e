// div(c grad p) in three dimensions: a stage with three results, each read at an offset along its own dimension.
#include <array>

#include "problem.hpp"

namespace tests::regression::elliptic {

inline constexpr iso::stencil fluxes = [](auto p, auto c) {
    auto const across = [&](auto d) { return 0.5 * (c() + c(d + 1)) * (p(d + 1) - p()); };
    return iso::tuple(across(i), across(j), across(k));
};

inline constexpr iso::stencil divergence = [](auto fx, auto fy, auto fz) {
    return fx() - fx(i - 1) + 2 * (fy() - fy(j - 1)) + 3 * (fz() - fz(k - 1));
};

inline constexpr auto apply_operator = [](auto p, auto c) {
    auto [fx, fy, fz] = fluxes(p, c);
    return divergence(fx, fy, fz);
};

struct problem {
    static box with_halo(box inner) { return inner.grown(1, 1, 1); }
    static auto inputs() { return std::array{noise(1), noise(2)}; }

    static void run(auto const& backend, auto const& domain, auto& out, auto& p, auto& c) {
        iso::run<apply_operator>(backend, domain, iso::into(out), p, c);
    }

    static table reference(box inner) {
        table const p(with_halo(inner), inputs()[0]);
        table const c(with_halo(inner), inputs()[1]);
        return {inner, [&](int x, int y, int z) {
                    auto const from = [&](int a, int b, int level) {
                        return (c(x, y, z) + c(a, b, level)) / 2 * (p(a, b, level) - p(x, y, z));
                    };
                    return from(x - 1, y, z) + from(x + 1, y, z) + 2 * (from(x, y - 1, z) + from(x, y + 1, z)) +
                           3 * (from(x, y, z - 1) + from(x, y, z + 1));
                }};
    }
};

PROBLEM(pressure_operator);

TYPED_TEST(pressure_operator, fields) { expect_on_fields<problem, TypeParam>(); }
TYPED_TEST(pressure_operator, views) { expect_on_views<problem, TypeParam>(); }

}  // namespace tests::regression::elliptic
