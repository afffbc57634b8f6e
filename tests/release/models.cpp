// Reads at another scale, panels and solvers, as the guides quote them. Never edit this to follow a break; see
// README.md.
#include <array>
#include <isotach/panels/panels.hpp>
#include <isotach/solver/solver.hpp>

#include "release/model.hpp"

namespace release::models {

inline constexpr iso::naive backend{};

constexpr iso::stencil restricted = [](auto fine) { return (fine(2 * i) + fine(2 * i + 1)) / 2; };
constexpr iso::stencil prolonged = [](auto coarse) { return coarse(i / 2); };
constexpr auto roughness = [](auto u) { return u - prolonged(restricted(u)); };

TEST(release, scales) {
    numbers values{1, 3, 4, 8}, result(4);
    auto const u = line(values), out = line(result);

    iso::domain const cells{i.range(0, 4)};
    auto const coarse = cells.coarsened(2, i);  // [0, 2)
    auto means = iso::make_field<double>(backend, coarse, "means");
    iso::run<restricted>(backend, coarse, iso::into(means), u);
    iso::run<roughness>(backend, cells, iso::into(out), u);

    EXPECT_TRUE(coarse.size() == 2 && means.at(0) == 2 && means.at(1) == 6);
    EXPECT_EQ(result, (numbers{-1, 1, -2, 2}));
}

inline constexpr iso::dimension<"panel"> panel;

TEST(release, cubed_sphere) {
    iso::domain const cells{i.range(0, 8), j.range(0, 8), panel.range(0, 6)};
    auto const sphere = iso::cubed_sphere(cells);
    auto h = iso::make_field<double>(backend, cells.grown(2, i, j), "h");
    auto u = iso::make_field<double>(backend, h.bounds(), "u");
    auto v = iso::make_field<double>(backend, h.bounds(), "v");
    iso::copy(backend, iso::into(h), iso::position(panel));
    iso::copy(backend, iso::into(u), 1);
    iso::copy(backend, iso::into(v), 2);
    iso::fill_halo(backend, cells, sphere, iso::into(h), iso::vector_pair(iso::into(u, v), iso::arakawa::c));

    // Beyond the north side of panel 0, its j is the i of panel 2, and its i is that one's -j.
    EXPECT_TRUE(h.at(3, 8, 0) == 2 && u.at(3, 9, 0) == -2 && v.at(3, 9, 0) == 1);
    EXPECT_EQ(h.at(-1, -1, 0), 4);
    iso::fill_halo(backend, cells, sphere.with_corners_along(j), iso::scalars(iso::into(h), iso::arakawa::a),
                   iso::scalar_pair(iso::into(u, v), iso::arakawa::d));
    EXPECT_TRUE(h.at(-1, -1, 0) == 5 && u.at(3, 9, 0) == 2);

    iso::panel_axes const first = iso::cube_axes[0];
    EXPECT_TRUE(first.centre == (std::array{1, 0, 0}) && first.first[1] == 1 && first.second[2] == 1);
}

TEST(release, links) {
    iso::domain const cells{i.range(0, 8), j.range(0, 4)};
    iso::panel_edge const west{.panel = 0, .side = iso::panel_side::west, .lo = 0, .hi = 4};
    iso::panel_edge const east{.panel = 0, .side = iso::panel_side::east, .lo = 0, .hi = 4};
    iso::panel_link const twist{.first = west, .second = east, .reversed = true};
    iso::panels const strip(cells, {twist});

    EXPECT_FALSE(twist.negates_along);
    auto q = iso::make_field<double>(backend, cells.grown(1, i, j), "q");
    iso::copy(backend, iso::into(q), iso::position(j));
    iso::fill_halo(backend, cells, strip, iso::into(q));
    EXPECT_EQ(q.at(-1, 0), 3);
    iso::copy(backend, iso::into(q), iso::position(i));
    iso::fill_halo(backend, cells, iso::tripolar(cells), iso::into(q));
    EXPECT_EQ(q.at(1, 4), 6);
    iso::fill_halo(backend, cells, iso::between_poles(cells), iso::into(q));
    EXPECT_EQ(q.at(1, 4), 5);
    iso::adjoint_fill_halo(backend, cells, strip, iso::into(q));
    EXPECT_EQ(q.at(-1, 0), 0);
}

constexpr iso::stencil poisson = [](auto p, auto flatness) {
    return p(i - 1) - 2 * p() + p(i + 1) + flatness() * (p(k - 1) - 2 * p() + p(k + 1));
};

TEST(release, solvers) {
    iso::domain const cells{i.range(0, 24), k.range(0, 10)};
    auto p = iso::make_field<double>(backend, cells.grown(1, i, k), "p");
    iso::copy(backend, iso::into(p), 0);  // the first guess
    auto source = iso::make_field<double>(backend, cells, "source");
    iso::copy(backend, iso::into(source), iso::position(i));

    iso::tuple const walls{iso::periodic(i), iso::zero_gradient(iso::lower(k)), iso::odd_mirror(iso::upper(k))};
    auto const system = iso::linear_operator<poisson>(backend, cells, walls, 100.0);
    iso::conjugate_gradients solver(system, iso::multigrid(system, iso::lines(k)));
    iso::solve_report const report = solver.solve(iso::into(p), source, {.tolerance = 1e-10});

    EXPECT_LE(report.iterations, 12);
    EXPECT_LE(report.residuals.back(), 1e-10 * report.residuals.front());
    EXPECT_NEAR(p.at(4, 5) + p.at(6, 5) + 100 * (p.at(5, 4) + p.at(5, 6)) - 202 * p.at(5, 5), 5, 1e-7);

    iso::copy(backend, iso::into(p), 0);
    iso::solve_options<> const hasty{
        .tolerance = 0, .absolute_tolerance = 1e-9, .max_iterations = 2, .norm = iso::residual_norm::largest};
    try {
        iso::gcr(system, 5).solve(iso::into(p), source, hasty);
        ADD_FAILURE();
    } catch (iso::convergence_error const& failure) {
        EXPECT_EQ(failure.report().residuals.size(), 3U);
    }
}

}  // namespace release::models
