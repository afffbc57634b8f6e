// The solvers, against solutions from which plain loops make the right-hand sides.
#include <algorithm>
#include <cmath>
#include <string>

#include "panels/cube.hpp"
#include "solver/problems.hpp"
#include "support/refusal.hpp"

namespace tests::solving {

tuned_backend const backend;

int iterations(problem const& given, auto const& make_solver) {
    SCOPED_TRACE(testing::Message() << given.whole << ", flatness " << given.flatness);
    return solved(backend, domain_of(given.whole), given.whole, given, make_solver).first.iterations;
}

TEST(multigrid, takes_as_many_cycles_at_any_size) {
    for (box const whole : {box{0, 1, 0, 1, 0, 1}, box{0, 8, 0, 8, 0, 8}, box{0, 33, 0, 65, 0, 17},
                            box{-7, 94, 3, 80, 0, 23}, box{-20, 21, -15, 16, -9, 9}})
        EXPECT_LE(iterations({whole}, by_points), 11) << whole;
}

TEST(multigrid, smooths_flat_cells_by_lines) {
    for (box const whole : {box{0, 8, 0, 8, 0, 8}, box{1, 130, 1, 70, 1, 12}})
        for (double const flatness : {1.0, 1e6}) {
            EXPECT_LE(iterations({whole, flatness, 0.001}, by_lines), 11) << whole;
            EXPECT_LE(iterations({whole, flatness}, conditioned), 9) << whole;
        }
}

TEST(solvers, fail_with_their_history) {
    problem const given{{0, 16, 0, 16, 0, 8}, 1e6};
    try {
        solved(backend, domain_of(given.whole), given.whole, given, by_points, {.max_iterations = 3});
        ADD_FAILURE() << "points cannot smooth such flat cells";
    } catch (iso::convergence_error const& failure) {
        EXPECT_EQ(failure.report().residuals.size(), 4U);
        for (char const* const part : {"problems.hpp:", "has run out of iterations", "its history is"})
            EXPECT_NE(std::string(failure.what()).find(part), std::string::npos) << failure.what();
    }
    EXPECT_TRUE(is_refused([&] { iterations({given.whole, NAN}, by_points); }, {"not finite"}));
}

/// It is not symmetric, and takes constants to 0.
inline constexpr iso::stencil drifting = [](auto u) { return 5 * u() - 2 * u(i - 1) - u(i + 1) - u(j - 1) - u(j + 1); };

TEST(gcr, solves_a_singular_system_in_floats_or_says_that_it_cannot) {
    box const whole{0, 7, 0, 6, 0, 2};
    formula const wanted = [](int x, int y, int z) { return noise(3)((x + 7) % 7, (y + 6) % 6, z); };
    auto const right_hand_side = [&](number mean) {
        return make<float>(backend, whole, [&](int x, int y, int z) {
            return mean + 5 * wanted(x, y, z) - 2 * wanted(x - 1, y, z) - wanted(x + 1, y, z) - wanted(x, y - 1, z) -
                   wanted(x, y + 1, z);
        });
    };
    iso::gcr solver(iso::linear_operator<drifting, float>(backend, domain_of(whole),
                                                          iso::tuple(iso::periodic(i), iso::periodic(j))),
                    4);
    auto x = make<float>(backend, around(whole), zero);
    EXPECT_GT(solver.solve(iso::into(x), right_hand_side(0)).iterations, 4);
    auto const found = elements_of(x).read();
    whole.for_each([&](int a, int b, int d) {
        EXPECT_LT(std::abs(found(a, b, d) - found(0, 0, d) - wanted(a, b, d) + wanted(0, 0, d)), 2e-3);
    });
    EXPECT_THROW(solver.solve(iso::into(x), right_hand_side(1)), iso::convergence_error);
}

inline constexpr iso::stencil screened = [](auto u) { return 4.5 * u() - u(i - 1) - u(i + 1) - u(j - 1) - u(j + 1); };

TEST(conjugate_gradients, solve_across_the_edges_of_panels) {
    cubes::cube const shape{6};
    auto const wanted = [&](int x, int y, int panel) {
        return shape.value(shape.place(x, false), shape.place(y, false), panel) / 1000;
    };
    auto const cells = domain_of(shape.whole());
    auto x = make(backend, {-1, 7, -1, 7, 0, 6}, zero);
    iso::conjugate_gradients solver(iso::linear_operator<screened>(backend, cells, iso::cubed_sphere(cells)));
    solver.solve(iso::into(x), make(backend, shape.whole(), [&](int a, int b, int panel) {
                     return 4.5 * wanted(a, b, panel) - wanted(a - 1, b, panel) - wanted(a + 1, b, panel) -
                            wanted(a, b - 1, panel) - wanted(a, b + 1, panel);
                 }));
    EXPECT_TRUE(elements_of(x).holds(shape.whole(), wanted, 1e-6, elements_of(x).read()));
    solver.solve(iso::into(x), 1.0);
    EXPECT_LT(std::abs(elements_of(x).read()(0, 5, 3) - 2), 1e-6);
}

}  // namespace tests::solving
