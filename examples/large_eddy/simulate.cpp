#include "large_eddy/simulate.hpp"

#include "common/block.hpp"
#include "large_eddy/model.hpp"
#include "large_eddy/moisture.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iostream>
#include <numbers>
#include <utility>

namespace examples::large_eddy {
namespace {

/// `stable()` gives the longest step, and `step(dt)` takes one. The last two steps share what time is left.
outcome integrate(setup const& run, auto const& air, auto const& stable, auto const& step) {
    outcome result{.times = {0}, .energies = {air.energy()}};
    auto const start = std::chrono::steady_clock::now();
    int tenths = 0;
    for (std::int64_t done = 0; run.steps ? done < *run.steps : result.times.back() < run.time;) {
        double const left = run.steps ? HUGE_VAL : run.time - result.times.back();
        double const dt = left <= stable() ? left : std::min(stable(), left / 2);
        step(dt);
        result.times.push_back(dt == left ? run.time : result.times.back() + dt);
        result.energies.push_back(air.energy());
        auto const now = static_cast<double>(++done);
        int const reached =
            static_cast<int>(10 * (run.steps ? now / static_cast<double>(*run.steps) : result.times.back() / run.time));
        if (std::exchange(tenths, reached) < reached)
            std::cerr << "step " << done << ", at the time " << result.times.back() << '\n';
        result.seconds_per_step = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / now;
    }
    result.divergence = air.divergence();
    result.cycles = air.cycles();
    return result;
}

void hand_over(auto const& backend, auto const& cells, setup const& run, char const* name, auto const& field) {
    auto points = all_cells(run.size);
    if (iso::index const row = run.is_cloud ? run.size / 2 : run.size / 8; run.is_section)
        points = {i.range(0, run.size), j.range(row, row + 1), k.range(0, run.size)};
    auto const values = collected(backend, cells, field, points);
    ranks::on_first([&] { run.take(name, values); });
}

void hand_over_wind(auto const& backend, auto const& cells, setup const& run, auto const& wind) {
    int n = 0;
    for (char const* const name : {"u", "v", "w"}) hand_over(backend, cells, run, name, wind[n++]);
}

template <class Backend, class Cells>
outcome taylor_green(Backend backend, Cells const& cells, setup const& run) {
    constexpr double viscosity = 1.0 / 1600;
    double const spacing = 2 * std::numbers::pi / static_cast<double>(run.size);
    std::vector<double> on_face, in_cell;
    for (iso::index n = 0; n < run.size; ++n) {
        on_face.push_back(std::sin(static_cast<double>(n) * spacing));
        in_cell.push_back(std::cos((static_cast<double>(n) + 0.5) * spacing));
    }
    model<Backend, Cells, false> air(backend, cells, spacing, [](double) { return 1.0; });
    air.start([&](int component, iso::index x, iso::index y, iso::index z) {
        return component == 2 ? 0 : in_cell[z] * (component == 0 ? on_face[x] * in_cell[y] : -in_cell[x] * on_face[y]);
    });
    auto const stable = [&] { return std::min(0.05, spacing / ((air.speed() / 1.4) + (6 * viscosity / spacing))); };
    outcome result = integrate(run, air, stable, [&](double dt) { air.step(dt, viscosity, 0.0); });
    result.spacing = spacing;
    if (run.take) hand_over_wind(backend, cells, run, air.wind());
    return result;
}

template <class Backend, class Cells>
outcome cloud(Backend backend, Cells const& cells, setup const& run) {
    double const spacing = cloud_box / static_cast<double>(run.size);
    moist_model<Backend, Cells> sky(backend, cells);
    double const first_water = sky.water().first;
    // The bubble starts at rest, so the step allows for a wind that is yet to come.
    auto const stable = [&] { return std::min(10.0, spacing / (sky.air().speed() + 10)); };
    outcome result = integrate(run, sky.air(), stable, [&](double dt) { sky.step(dt); });
    auto const [in_air, fallen] = sky.water();
    result.spacing = spacing;
    result.water_drift = (in_air + fallen - first_water) / first_water;
    result.rain = fallen;
    if (!run.take) return result;
    hand_over_wind(backend, cells, run, sky.air().wind());
    hand_over(backend, cells, run, "theta", sky.carried().theta);
    int n = 0;
    for (char const* const name : {"liquid", "ice", "rain", "snow", "vapour"})
        hand_over(backend, cells, run, name, sky.carried().water[n++]);
    return result;
}

}  // namespace

outcome simulate(std::string const& backend, setup const& run) {
    auto const on = [&](auto const& cells) {
        return iso::with_backend(backend, [&](auto found) {
            return run.is_cloud ? cloud(found, cells, run) : taylor_green(found, cells, run);
        });
    };
#ifdef EXAMPLES_HAVE_MPI
    if (ranks::are_launched())
        return on(iso::decompose(MPI_COMM_WORLD, all_cells(run.size), iso::split(i), iso::split(j), iso::periodic(i),
                                 iso::periodic(j)));
#endif
    return on(all_cells(run.size));
}

}  // namespace examples::large_eddy
