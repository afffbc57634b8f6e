// Nine steps of lopsided smoothing and one across levels, as one program: far too deep to inline, so it is cut.
#include <array>

#include "problem.hpp"

namespace tests::regression::smoothing {

constexpr int steps = 9;

inline constexpr iso::stencil smooth = [](auto u, auto c) {
    return u() + c() * (0.1 * u(i - 1) + 0.2 * u(i + 1) + 0.3 * u(j - 1) + 0.15 * u(j + 1) - 0.75 * u());
};
inline constexpr iso::stencil mix_levels = [](auto u) { return 0.75 * u() + 0.25 * u(k - 1); };

inline constexpr auto chain = [](auto u, auto c) {
    auto const step = [c](auto v) { return smooth(v, c); };
    return iso::repeat<steps - 4>(step, mix_levels(iso::repeat<4>(step, u)));
};

struct problem {
    static box with_halo(box inner) {
        --inner.z0;
        return inner.grown(steps, steps);
    }
    static auto inputs() { return std::array{noise(1), noise(2)}; }

    static void run(auto const& backend, auto const& domain, auto& out, auto& u, auto& c) {
        iso::run<chain>(backend, domain, iso::into(out), u, c);
    }

    static table reference(box inner) {
        box valid = with_halo(inner);
        table u(valid, inputs()[0]);
        table const c(valid, inputs()[1]);
        for (int n = 0; n < steps; ++n) {
            if (n == 4) {
                ++valid.z0;
                u = table(valid, [&](int x, int y, int z) { return 0.75 * u(x, y, z) + 0.25 * u(x, y, z - 1); });
            }
            valid = valid.grown(-1, -1);
            u = table(valid, [&](int x, int y, int z) {
                return u(x, y, z) + c(x, y, z) * (0.1 * u(x - 1, y, z) + 0.2 * u(x + 1, y, z) + 0.3 * u(x, y - 1, z) +
                                                  0.15 * u(x, y + 1, z) - 0.75 * u(x, y, z));
            });
        }
        return u;
    }
};

PROBLEM(deep_chain);

TYPED_TEST(deep_chain, fields) { expect_on_fields<problem, TypeParam>(); }
TYPED_TEST(deep_chain, views) { expect_on_views<problem, TypeParam>(); }

}  // namespace tests::regression::smoothing
