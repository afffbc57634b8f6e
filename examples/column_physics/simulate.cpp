#include "column_physics/simulate.hpp"

#include "common/time_loop.hpp"

#include <array>
#include <cstddef>
#include <utility>

namespace examples::column_physics {
namespace {

template <class T, class Memory, class... Dims>
std::vector<T> on_host(auto const& backend, iso::field<T, Memory, iso::domain<Dims...>> const& field) {
    auto const bounds = field.bounds();
    iso::index count = 1;
    std::array const strides{std::exchange(count, count * bounds.size(Dims{}))...};
    std::vector<T> values(static_cast<std::size_t>(count));
    iso::copy(backend, iso::into(iso::view(values.data(), bounds, strides)), field);
    backend.wait();
    return values;
}

template <class Backend>
outcome simulate_on(Backend backend, settings const& chosen) {
    model<Backend> air(backend, chosen.size, chosen.levels);
    double const water_at_start = air.total_water();
    double const seconds_per_step = time_loop(backend, chosen.steps, [&](std::int64_t) { air.step(); });
    return {.pressure = on_host(backend, air.p),
            .temperature = on_host(backend, air.t),
            .target = on_host(backend, air.target),
            .water = on_host(backend, air.q),
            .ground = on_host(backend, air.ground),
            .path = on_host(backend, air.water_path()),
            .layers = on_host(backend, air.water_in_layers()),
            .substeps = on_host(backend, air.substeps),
            .water_at_start = water_at_start,
            .water_at_end = air.total_water(),
            .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, settings const& chosen) {
    return iso::with_backend(backend, [&](auto found) { return simulate_on(found, chosen); });
}

}  // namespace examples::column_physics
