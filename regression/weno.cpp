// Fifth-order WENO advection in i and j: each flux is expensive and is read by two cells, so a planner should share it.
#include <array>

#include "problem.hpp"

namespace tests::regression::weno_advection {

/// The value at the face between `c` and `d`, for a wind from the side of `a` (Jiang and Shu's weights).
constexpr auto reconstruct(auto a, auto b, auto c, auto d, auto e) {
    auto const weight = [](double ideal, auto curvature, auto slope) {
        auto const roughness = 1e-2 + 13.0 / 12 * curvature * curvature + 0.25 * slope * slope;
        return ideal / (roughness * roughness);
    };
    auto const w0 = weight(0.1, a - 2 * b + c, a - 4 * b + 3 * c);
    auto const w1 = weight(0.6, b - 2 * c + d, b - d);
    auto const w2 = weight(0.3, c - 2 * d + e, 3 * c - 4 * d + e);
    return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (5 * c + 2 * d - b) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}

template <auto d>
inline constexpr iso::stencil flux = [](auto q, auto wind) {
    auto const upwind = [&](int n) { return iso::where(wind() > 0, q(d + n), q(d + (1 - n))); };
    return wind() * reconstruct(upwind(-2), upwind(-1), upwind(0), upwind(1), upwind(2));
};

inline constexpr iso::stencil update = [](auto q, auto fx, auto fy, auto dt) {
    return q() - dt() * (fx() - fx(i - 1) + fy() - fy(j - 1));
};

inline constexpr auto step = [](auto q, auto u, auto v, auto dt) {
    return update(q, flux<i>(q, u), flux<j>(q, v), dt);
};

struct problem {
    static formula wind(unsigned seed) {
        return [value = noise(seed)](int x, int y, int z) { return value(x, y, z) - 0.5; };
    }
    static box with_halo(box inner) { return inner.grown(3, 3); }
    static auto inputs() { return std::array{noise(1), wind(2), wind(3)}; }

    static void run(auto const& backend, auto const& domain, auto& out, auto&... fields) {
        iso::run<step>(backend, domain, iso::into(out), fields..., 0.75);
    }

    static table reference(box inner) {
        table const q(with_halo(inner), inputs()[0]);
        auto const fluxes = [&](formula const& speed, int dx, int dy) {
            box const faces{inner.x0 - dx, inner.x1, inner.y0 - dy, inner.y1, inner.z0, inner.z1};
            return table(faces, [&](int x, int y, int z) {
                auto const at = [&](int n) { return double(q(x + n * dx, y + n * dy, z)); };
                return speed(x, y, z) * (speed(x, y, z) > 0 ? reconstruct(at(-2), at(-1), at(0), at(1), at(2))
                                                            : reconstruct(at(3), at(2), at(1), at(0), at(-1)));
            });
        };
        table const fx = fluxes(inputs()[1], 1, 0);
        table const fy = fluxes(inputs()[2], 0, 1);
        return {inner, [&](int x, int y, int z) {
                    return q(x, y, z) - 0.75 * (fx(x, y, z) - fx(x - 1, y, z) + fy(x, y, z) - fy(x, y - 1, z));
                }};
    }
};

PROBLEM(weno);

TYPED_TEST(weno, fields) { expect_on_fields<problem, TypeParam>(); }
TYPED_TEST(weno, views) { expect_on_views<problem, TypeParam>(); }

}  // namespace tests::regression::weno_advection
