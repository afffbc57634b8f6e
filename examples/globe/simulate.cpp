#include "globe/simulate.hpp"

#include "common/block.hpp"
#include "common/time_loop.hpp"
#include "globe/model.hpp"

#include <cmath>

namespace examples::globe {
namespace {

/// The skewed cells at the cube's corners set both limits. The first leaves room for waves that grow a fifth faster.
double stable_step(setup const& run, double speed) {
    double const width = radius * run.grid.spacing();
    return 1 / ((speed / (0.42 * width)) + (run.viscosity / (0.13 * width * width)));
}

template <class Backend, class Cells>
outcome simulate_on(Backend backend, Cells const& cells, setup const& run) {
    model<Backend, Cells> water(backend, cells, run.start, run.viscosity);
    auto const [mass, speed] = water.totals();
    outcome result;
    result.dt = stable_step(run, speed);
    result.steps = run.steps.value_or(std::llround(std::ceil(run.seconds / result.dt)));
    if (!run.steps && result.steps > 0) result.dt = run.seconds / static_cast<double>(result.steps);
    result.seconds_per_step = time_loop(backend, result.steps, [&](std::int64_t) { water.step(result.dt); });

    auto const [last_mass, last_speed] = water.totals();
    result.mass_drift = (last_mass - mass) / mass;
    result.is_finite = std::isfinite(last_speed);
    auto const collect = [&](auto const& field) { return collected(backend, cells, field, all_cells(run.grid.size)); };
    result.surface = collect(water.now().surface);
    for (std::size_t n = 0; n < 3; ++n) result.wind[n] = collect(water.now().wind[n]);
    result.vorticity = collect(water.vorticity());
    return result;
}

}  // namespace

outcome simulate(std::string const& backend, setup const& run) {
    auto const on = [&](auto const& cells) {
        return iso::with_backend(backend, [&](auto found) { return simulate_on(found, cells, run); });
    };
#ifdef EXAMPLES_HAVE_MPI
    if (ranks::are_launched())
        return on(
            iso::decompose(MPI_COMM_WORLD, all_cells(run.grid.size), iso::split(i), iso::split(j), iso::split(panel)));
#endif
    return on(all_cells(run.grid.size));
}

}  // namespace examples::globe
