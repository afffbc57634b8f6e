// Elliptic problems with known solutions.
#pragma once

#include <cmath>
#include <isotach/solver/solver.hpp>

#include "support/fields.hpp"

namespace tests::solving {

/// A Helmholtz operator in flux form, whose coefficient lies at the cells' centres. `flatness` is the square of the
/// aspect ratio.
inline constexpr iso::stencil helmholtz = [](auto u, auto c, auto flatness, auto shift) {
    auto const through = [&](auto face) { return (c(face) + c()) * (u(face) - u()); };
    return through(i - 1) + through(i + 1) + through(j - 1) + through(j + 1) +
           flatness() * (through(k - 1) + through(k + 1)) - shift() * u();
};

/// Periodic along i, with a closed wall and an open one along j, and closed ones along k.
inline constexpr iso::tuple walls{iso::periodic(i), iso::even_mirror(iso::lower(j)), iso::odd_mirror(iso::upper(j)),
                                  iso::zero_gradient(k)};

struct problem {
    box whole;
    double flatness = 1, shift = 0;

    int wrapped(int x) const { return whole.x0 + (x - whole.x0 + whole.x1 - whole.x0) % (whole.x1 - whole.x0); }

    formula coefficient() const {
        return [*this](int x, int y, int z) {
            return 1.5 + std::sin(6.283 * wrapped(x) / (whole.x1 - whole.x0)) *
                             std::cos(3.0 * y / (whole.y1 - whole.y0) + 0.1 * z);
        };
    }

    /// Rough and smooth parts, with its halo.
    number solution(int x, int y, int z) const {
        int const row = std::clamp(y, whole.y0, whole.y1 - 1), level = std::clamp(z, whole.z0, whole.z1 - 1);
        number const rough = noise(5)(wrapped(x), row, level) / flatness + noise(6)(wrapped(x), row, 0);
        return (y == whole.y1 ? -1 : 1) * (rough + 3 * std::cos(1.5 * (row - whole.y0) / (whole.y1 - whole.y0)));
    }

    formula right_hand_side() const {
        return [*this, c = coefficient()](int x, int y, int z) {
            auto const through = [&](int a, int b, int d) {
                return (c(x + a, y + b, z + d) + c(x, y, z)) * (solution(x + a, y + b, z + d) - solution(x, y, z));
            };
            return through(-1, 0, 0) + through(1, 0, 0) + through(0, -1, 0) + through(0, 1, 0) +
                   flatness * (through(0, 0, -1) + through(0, 0, 1)) - shift * solution(x, y, z);
        };
    }
};

inline box around(box inner) {
    return inner.empty() ? box{}
                         : box{inner.x0 - 1, inner.x1 + 1, inner.y0 - 1, inner.y1 + 1, inner.z0 - 1, inner.z1 + 1};
}

inline number zero(int /*x*/, int /*y*/, int /*z*/) { return 0; }

/// Solves on `where`, whose part is `part`, by the solver that `make_solver(operator)` gives. Returns its report and
/// the solution.
auto solved(auto const& backend, auto const& where, box part, problem const& given, auto const& make_solver,
            iso::solve_options<> const& options = {}) {
    auto c = make(backend, around(part), given.coefficient());
    auto x = make(backend, around(part), zero);
    auto solver = make_solver(iso::linear_operator<helmholtz>(backend, where, walls, c, given.flatness, given.shift));
    iso::solve_report const report = solver.solve(iso::into(x), make(backend, part, given.right_hand_side()), options);
    backend.wait();
    EXPECT_TRUE(elements_of(x).holds(
        part, [&](int a, int b, int d) { return given.solution(a, b, d); }, 1e-3, elements_of(x).read()));
    return std::pair(report, elements_of(x).read());
}

inline constexpr auto by_points = [](auto const& system) { return iso::multigrid(system); };
inline constexpr auto by_lines = [](auto const& system) { return iso::multigrid(system, iso::lines(k)); };
inline constexpr auto conditioned = [](auto const& system) {
    return iso::conjugate_gradients(system, by_lines(system));
};

}  // namespace tests::solving
