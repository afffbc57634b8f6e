// Tangents, adjoints, their tests and reversed steps.
#include <isotach/derivative/checks.hpp>
#include <isotach/derivative/steps.hpp>

#include "model.hpp"

namespace release::derivatives {

inline constexpr iso::stencil square = [](auto u) { return u() * u(); };
inline constexpr iso::stencil halved_slope = [](auto u) {
    return iso::with_slopes(u(), u(), 0.5) + iso::stop_gradient(u());
};

TEST(release, derivatives_of_a_run) {
    numbers in{1, 2, 4, 8}, out(4);
    iso::run<iso::tangent<square, 0>>(serial, four, iso::into(line(out)), line(in), 1.0);
    EXPECT_EQ(out, (numbers{2, 4, 8, 16}));
    iso::run<iso::adjoint<halved_slope, 0>>(serial, four, iso::into(iso::added_to(line(out))), line(in), line(in));
    EXPECT_EQ(out, (numbers{2.5, 5, 10, 20}));
    iso::adjoint_fill_halo(serial, iso::domain{i.range(1, 3)}, iso::into(line(out)), iso::periodic(i));
    EXPECT_EQ(out, (numbers{0, 25, 12.5, 0}));

    iso::derivative_check const tests = iso::check_derivatives<square, 0>(serial, four, iso::into(line(out)), line(in));
    EXPECT_LT(tests.dot_product_error, 1e-14);
    EXPECT_NEAR(tests.taylor_order, 2, 0.05);
    EXPECT_EQ(iso::dot_product(serial, line(in), 2.0), 30);
    EXPECT_EQ(iso::dot_product_error(serial, 1.0, 6.0, 2.0, 3.0), 0);
    EXPECT_NEAR(iso::taylor_order([](double h) { return h + h * h; }, 1, 0.5), 2, 0.05);
}

TEST(release, derivatives_of_many_steps) {
    auto u = iso::make_field<double>(serial, four);
    auto gradient = iso::make_field<double>(serial, four);
    iso::copy(serial, iso::into(u), 2.0);
    iso::time_window window;
    window.steps = 3, window.memory = 1 << 20, window.step_memory = 1 << 10, window.checked = true;
    iso::reversal const done = iso::reverse_steps(
        serial, window, u, iso::into(gradient),
        [&](auto const& on, auto) { iso::run<square>(on, four, iso::into(u), u); },
        [&](auto n) {
            if (n == 3) iso::copy(serial, iso::into(gradient), 1.0);
        });
    EXPECT_EQ(gradient.at(0), 8 * 128);
    EXPECT_TRUE(done.checkpoints == 2 && done.forward_steps == 5 && done.bytes <= window.memory);
}

}  // namespace release::derivatives
