#include "shallow_water/simulate.hpp"

#include "common/time_loop.hpp"

namespace examples::shallow_water {
namespace {

template <class Backend>
outcome simulate_on(Backend backend, iso::index size, std::int64_t steps) {
    model<Backend> water(backend, initial_state(size));
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { water.step(); });
    auto const on_host = [&](auto const& field) { return download(backend, field, size + 1, size + 1); };
    return {.fields = {.u = on_host(water.now().u), .v = on_host(water.now().v), .p = on_host(water.now().p)},
            .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, iso::index size, std::int64_t steps) {
    return iso::with_backend(backend, [&](auto found) { return simulate_on(found, size, steps); });
}

}  // namespace examples::shallow_water
