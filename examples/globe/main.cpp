// The compiled half of the globe example. It runs alone too; main.py reads and writes NetCDF, and adds the picture.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/ranks.hpp"
#include "common/raw_file.hpp"
#include "globe/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::globe {
namespace {

/// The file has the depth in each cell, and then the eastward and the northward wind.
flow read_flow(std::filesystem::path const& path, cube const& grid) {
    auto const cells = static_cast<std::size_t>(6 * grid.size * grid.size);
    auto const values = std::make_shared<std::vector<double>>(3 * cells);
    auto const bytes = static_cast<std::streamsize>(values->size() * sizeof(double));
    std::ifstream file(path, std::ios::binary);
    if (!file.read(reinterpret_cast<char*>(values->data()), bytes) || file.peek() != EOF)
        throw std::runtime_error("--start: " + path.string() + " must hold " + std::to_string(3 * cells) + " doubles");
    return {.surface = [values](place const&, std::int64_t cell) { return (*values)[cell]; },
            .wind =
                [values, cells](place const& at, std::int64_t cell) {
                    vector wind{};
                    for (std::size_t n = 0; n < 3; ++n)
                        wind[n] =
                            ((*values)[cells + cell] * at.east[n]) + ((*values)[(2 * cells) + cell] * at.north[n]);
                    return wind;
                }};
}

/// `value(place, cell)` for every cell.
std::vector<double> on_cells(cube const& grid, auto const& value) {
    std::vector<double> all;
    all.reserve(6 * grid.size * grid.size);
    for (std::int64_t cell = 0; cell < 6 * grid.size * grid.size; ++cell)
        all.push_back(
            value(grid.at(cell % grid.size, cell / grid.size % grid.size, cell / grid.size / grid.size), cell));
    return all;
}

/// The l2 norm of the surface's change, weighted by area, over that of the surface.
double surface_error(setup const& chosen, outcome const& result) {
    auto const size = chosen.grid.size;
    double changed = 0, all = 0;
    std::vector<double> const start = on_cells(chosen.grid, chosen.start.surface);
    for (std::int64_t cell = 0; cell < std::ssize(start); ++cell) {
        double const x = chosen.grid.tangent(static_cast<double>(cell % size) + 0.5);
        double const y = chosen.grid.tangent(static_cast<double>(cell / size % size) + 0.5);
        double const area = (1 + (x * x)) * (1 + (y * y)) / std::pow(std::hypot(1, x, y), 3);
        changed += area * std::pow(result.surface[cell] - start[cell], 2);
        all += area * start[cell] * start[cell];
    }
    return std::sqrt(changed / all);
}

void dump(std::filesystem::path const& folder, cube const& grid, outcome const& result) {
    auto const write = [&](char const* name, auto const& value) { write_raw(folder / name, on_cells(grid, value)); };
    auto const wind = [&](std::int64_t cell) {
        return vector{result.wind[0][cell], result.wind[1][cell], result.wind[2][cell]};
    };
    constexpr double degrees = 180 / std::numbers::pi;
    write_raw(folder / "h.bin", result.surface);
    write_raw(folder / "vorticity.bin", result.vorticity);
    write("u.bin", [&](place const& at, std::int64_t cell) { return dot(wind(cell), at.east); });
    write("v.bin", [&](place const& at, std::int64_t cell) { return dot(wind(cell), at.north); });
    write("lon.bin", [](place const& at, std::int64_t) { return degrees * at.longitude; });
    write("lat.bin", [](place const& at, std::int64_t) { return degrees * at.latitude; });
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend, folder, start_file, test = "2";
    std::int64_t steps = 0;
    double days = 0;
    bool as_json = false;
    setup chosen;
    chosen.grid.size = 32;
    app.description("Shallow water on the cubed sphere. `make example NAME=globe` also draws it.");
    add_backend_option(app, backend);
    auto* const tests =
        app.add_option("--case", test, "Williamson's test (default: 2)")->check(CLI::IsMember({"2", "5"}));
    auto const* starts = app.add_option("--start", start_file, "Raw depths, eastward and northward winds")
                             ->type_name("FILE")
                             ->excludes(tests);
    app.add_option("--size", chosen.grid.size, "Cells along a panel's edge (default: 32)")
        ->transform(whole_number(8, 4096));
    auto* const counts =
        app.add_option("--steps", steps, "Steps of the longest stable length")->transform(whole_number(0, most_steps));
    auto const* lasts =
        app.add_option("--days", days, "Time to cover (default: 15 for test 5, else 5)")->excludes(counts);
    app.add_option("--viscosity", chosen.viscosity, "On wind and depth, in m2/s (default: 0)");
    auto const* dumps =
        app.add_option("--dump", folder, "Write h.bin, u.bin, v.bin, vorticity.bin, lon.bin and lat.bin here")
            ->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");

    ranks::together([&] {
        app.parse(argc, argv);
        if (!(days >= 0 && days <= 1e4)) throw std::runtime_error("--days: needs a number from 0 to 10000");
        if (!(chosen.viscosity >= 0 && chosen.viscosity <= 1e8))
            throw std::runtime_error("--viscosity: needs a number from 0 to 1e8");
        double const usual_days = test == "5" ? 15 : 5;
        chosen.seconds = day * (*lasts ? days : usual_days);
        if (*counts) chosen.steps = steps;
        chosen.start = test == "5" ? flow_over_mountain() : steady_flow();
        if (*starts) chosen.start = read_flow(start_file, chosen.grid);
        if (*dumps && ranks::is_first())
            prepare_dump(folder, {"h.bin", "u.bin", "v.bin", "vorticity.bin", "lon.bin", "lat.bin"});
    });
    ranks::pick_gpu(backend);
    ranks::together([&] { backend = choose_backend(backend); });
    outcome const result = simulate(backend, chosen);
    ranks::on_first([&] {
        if (!result.is_finite)
            throw std::runtime_error("the flow has run dry or blown up; try a --viscosity, or a smoother start");
        if (*dumps) dump(folder, chosen.grid, result);
        nlohmann::ordered_json report{{"backend", backend},
                                      {"ranks", ranks::count()},
                                      {"size", chosen.grid.size},
                                      {"steps", result.steps},
                                      {"dt", result.dt},
                                      {"mass_drift", result.mass_drift},
                                      {"h_min", std::ranges::min(result.surface)},
                                      {"h_max", std::ranges::max(result.surface)},
                                      {"vorticity_min", std::ranges::min(result.vorticity)},
                                      {"vorticity_max", std::ranges::max(result.vorticity)},
                                      {"seconds_per_step", result.seconds_per_step}};
        if (test == "2" && !*starts) report["h_error"] = surface_error(chosen, result);
        print_report(report, as_json);
    });
}

}  // namespace
}  // namespace examples::globe

int main(int argc, char** argv) {
    return examples::guarded_main_on_ranks("globe", [&](CLI::App& app) { examples::globe::run(app, argc, argv); });
}
