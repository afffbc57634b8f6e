// The transport model as a Python module, for model.py. Its arrays are indexed [latitude, longitude].
#include "common/module.hpp"
//
#include "common/backend.hpp"
#include "common/time_loop.hpp"
#include "transport/model.hpp"

#include <cmath>
#include <cstdint>
#include <numbers>

namespace examples::transport {
namespace {

std::vector<double> copied(nb::handle array, std::size_t count) {
    auto const given = elements(array, count);
    return {given.begin(), given.end()};
}

plane as_plane(nb::handle array, iso::index nx, iso::index ny) {
    return {.nx = nx, .ny = ny, .values = copied(array, static_cast<std::size_t>(nx * ny))};
}

grid grid_of(nb::handle longitude, nb::handle latitude, nb::handle u, nb::handle v, bool periodic) {
    auto const nx = static_cast<iso::index>(nb::len(longitude));
    auto const ny = static_cast<iso::index>(nb::len(latitude));
    if (nx < 2 || ny < 2) throw std::runtime_error("a grid needs at least two longitudes and two latitudes");
    return make_grid({copied(longitude, nx), copied(latitude, ny), periodic, as_plane(u, nx, ny), as_plane(v, nx, ny)});
}

/// Gives the report, and the tracer after `steps / 2` steps and after all. If `period` is positive, the winds are
/// scaled by cos(pi t / period), which undoes their work by then.
nb::tuple simulate(grid const& cells, nb::handle tracer, std::int64_t steps, double dt, double period,
                   std::string const& requested) {
    auto const wind_scale = [&](std::int64_t n) {
        return period > 0 ? std::cos(std::numbers::pi * static_cast<double>(n) * dt / period) : 1;
    };
    plane const start = as_plane(tracer, cells.area.nx, cells.area.ny);
    plane middle = start;
    plane end;
    double outflow = 0;
    std::string const name = choose_backend(requested);
    double const seconds_per_step = iso::with_backend(name, [&](auto backend) {
        model<decltype(backend)> air(backend, cells, start);
        double const seconds = time_loop(backend, steps, [&](std::int64_t n) {
            stop_if_interrupted();
            air.step(dt, wind_scale(n), wind_scale(n + 1));
            if (n + 1 == steps / 2) middle = air.tracer();
        });
        end = air.tracer();
        outflow = air.outflow();
        return seconds;
    });

    double const mass = integral(cells, start);
    nb::dict report;
    report["backend"] = name;
    report["steps"] = steps;
    report["dt"] = dt;
    report["mass_drift"] = (integral(cells, end) + outflow - mass) / mass;
    report["mass_outflow"] = outflow / mass;
    report["seconds_per_step"] = seconds_per_step;
    return nb::make_tuple(report, upload(iso::naive{}, middle, "middle"), upload(iso::naive{}, end, "end"));
}

}  // namespace
}  // namespace examples::transport

NB_MODULE(transport, target) {
    using namespace examples::transport;
    nanobind::class_<grid>(target, "Grid").def("stable_step", &stable_step).def("simulate", &simulate);
    target.def("make_grid", &grid_of);
}
