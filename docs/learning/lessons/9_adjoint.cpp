// Lesson 9: derivatives. Where did the warm water at a buoy come from, and how fast does the channel mix?
#include <isotach/derivative/checks.hpp>
#include <isotach/derivative/steps.hpp>
#include <isotach/isotach.hpp>

#include <cstdint>
#include <cstdio>
#include <utility>

#include "check.hpp"

namespace iso = isotach;
using iso::dims::i;

constexpr iso::stencil carry = [](auto t, auto nu) {
    return t() - 0.5 * (t() - t(i - 1)) + nu() * (t(i + 1) - 2 * t() + t(i - 1));
};
constexpr auto hump = [](auto centre) { return iso::exp(-iso::pow((iso::position(i) - centre) / 4, 2)); };

ISOTACH_BUNDLE(water, t, next);

int main() {
    iso::naive const backend;
    iso::domain const cells{i.range(0, 40)};
    auto const make = [&] {
        auto field = iso::make_field<double>(backend, cells.grown(1, i));
        iso::run<hump>(backend, field.bounds(), iso::into(field), 10.0);
        return field;
    };
    water state{make(), make()};

    // A tangent takes the inputs, and then a perturbation of each that it lists. Here that is input 1: `nu` grows by 1.
    auto change = make();
    iso::run<iso::tangent<carry, 1>>(backend, cells, iso::into(change), state.t, 0.1, 1.0);
    auto const t = [&](int n) { return state.t.at(n); };
    check_close("the change at the crest", change.at(10), t(11) - 2 * t(10) + t(9));

    // An adjoint takes the inputs, and then a seed for each result: the derivative of some cost by that result. It
    // gives the cost's derivative by each listed input. A seed of 1 makes the cost the sum of the result.
    auto by_t = make();
    auto by_nu = iso::make_field<double>(backend, iso::domain{});
    iso::run<iso::adjoint<carry, 0, 1>>(backend, cells, iso::into(by_t, by_nu), state.t, 0.1, 1.0);
    check_close("what a cell gives to the sum", by_t.at(20), 1);
    check_close("what the halo gives to it", by_t.at(-1), 0.6);

    // Test both on your own programs and data.
    auto const tests = iso::check_derivatives<carry, 0, 1>(backend, cells, iso::into(state.next), state.t, 0.1);
    check("the adjoint is the tangent's transpose", tests.dot_product_error < 1e-12);
    check("the gradient is the slope", tests.taylor_order > 1.9);

    // For many steps, write the step once, for any backend. The cost here is the temperature at the buoy, at the end.
    auto const step = [&](auto const& on, std::int64_t) {
        iso::fill_halo(on, cells, iso::into(state.t), iso::periodic(i));
        iso::run<carry>(on, cells, iso::into(state.next), state.t, 0.1);
        std::swap(state.t, state.next);
    };
    water gradient{make(), make()};
    double at_buoy = 0;
    auto const seed = [&](std::int64_t n) {
        if (n != 30) return;
        at_buoy = state.t.at(27);
        iso::copy(backend, iso::domain{i.range(27, 28)}, iso::into(gradient.t), 1.0);
    };
    iso::reverse_steps(backend, {.steps = 30, .memory = 4000}, state, iso::into(gradient), step, seed);

    // The gradient says how much each cell at the start adds to the buoy. This model is linear, so that is exact.
    auto const source = iso::reduce(backend, cells, iso::op::argmax, gradient.t);
    std::printf("Most of the water at the buoy started at i = %d\n", int(source[i]));
    check("it came from upstream", source[i] == 12);
    check_close("the buoy's temperature", iso::dot_product(backend, gradient.t, state.t), at_buoy);
}
