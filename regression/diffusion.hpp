// Fourth-order horizontal diffusion with a flux limiter: four cheap stages that a planner should fuse.
#pragma once

#include <array>

#include "problem.hpp"

namespace tests::regression::limited_diffusion {

inline constexpr iso::stencil laplacian = [](auto u) { return 4 * u() - (u(i + 1) + u(i - 1) + u(j + 1) + u(j - 1)); };

template <auto d>
inline constexpr iso::stencil flux = [](auto u, auto lap) {
    auto const raw = lap(d + 1) - lap();
    return iso::where(raw * (u(d + 1) - u()) > 0, 0, raw);
};

inline constexpr iso::stencil update = [](auto u, auto nu, auto fx, auto fy) {
    return u() - nu() * (fx() - fx(i - 1) + fy() - fy(j - 1));
};

inline constexpr auto step = [](auto u, auto nu) {
    auto lap = laplacian(u);
    return update(u, nu, flux<i>(u, lap), flux<j>(u, lap));
};

struct problem {
    static box with_halo(box inner) { return inner.grown(2, 2); }
    static auto inputs() { return std::array{noise(1), noise(2)}; }

    static void run(auto const& backend, auto const& domain, auto& out, auto& u, auto& nu) {
        iso::run<step>(backend, domain, iso::into(out), u, nu);
    }

    static table reference(box inner) {
        table const u(with_halo(inner), inputs()[0]);
        table const nu(inner, inputs()[1]);
        table const lap(inner.grown(1, 1), [&](int x, int y, int z) {
            return 4 * u(x, y, z) - u(x + 1, y, z) - u(x - 1, y, z) - u(x, y + 1, z) - u(x, y - 1, z);
        });
        auto const limited = [&](int x, int y, int z, int dx, int dy) {
            number const raw = lap(x + dx, y + dy, z) - lap(x, y, z);
            return raw * (u(x + dx, y + dy, z) - u(x, y, z)) > 0 ? 0 : raw;
        };
        return {inner, [&](int x, int y, int z) {
                    return u(x, y, z) - nu(x, y, z) * (limited(x, y, z, 1, 0) - limited(x - 1, y, z, 1, 0) +
                                                       limited(x, y, z, 0, 1) - limited(x, y - 1, z, 0, 1));
                }};
    }
};

}  // namespace tests::regression::limited_diffusion
