// A whole run of the shallow-water model on one backend.
#pragma once

#include "common/plane.hpp"
#include "common/time_loop.hpp"
#include "shallow_water/model.hpp"

#include <cstdint>

namespace examples::shallow_water {

struct outcome {
    state<plane> fields;  ///< One row and one column larger than the grid: the last are periodic copies.
    double seconds_per_step = 0;
};

template <class Backend>
outcome simulate(Backend backend, iso::index size, std::int64_t steps) {
    model<Backend> water(backend, initial_state(size));
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { water.step(); });
    auto const on_host = [&](auto const& field) { return download(backend, field, size + 1, size + 1); };
    return {.fields = {.u = on_host(water.now().u), .v = on_host(water.now().v), .p = on_host(water.now().p)},
            .seconds_per_step = seconds_per_step};
}

outcome simulate_on_gpu(iso::index size, std::int64_t steps);

}  // namespace examples::shallow_water
