#include "transport/simulate.hpp"

#include "common/time_loop.hpp"

namespace examples::transport {
namespace {

template <class Backend>
outcome simulate_on(Backend backend, grid const& cells, plane const& start, schedule const& time) {
    model<Backend> air(backend, cells, start);
    plane middle = start;
    double const seconds_per_step = time_loop(backend, time.steps, [&](std::int64_t n) {
        air.step(time.dt, time.wind_scale(n), time.wind_scale(n + 1));
        if (n + 1 == time.steps / 2) middle = air.tracer();
    });
    return {.middle = middle, .end = air.tracer(), .outflow = air.outflow(), .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, grid const& cells, plane const& start, schedule const& time) {
    return iso::with_backend(backend, [&](auto found) { return simulate_on(found, cells, start, time); });
}

}  // namespace examples::transport
