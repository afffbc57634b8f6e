// the host's arithmetic has no adjoint
#include <isotach/derivative/steps.hpp>

#include "misuse.hpp"

void misuse(real_row& state, real_row& gradient) {
    auto const step = [&](auto const& on, auto) {
        [[maybe_unused]] double const total = iso::reduce(on, row, iso::op::sum, state);  // <-
    };
    iso::reverse_steps(backend{}, {.steps = 1, .memory = 1000}, state, iso::into(gradient), step, [](auto) {});
}
