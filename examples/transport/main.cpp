// The compiled half of the transport example. main.py sets a problem out in a folder and calls this program on it.
//
// It reads problem.json (longitude, latitude, periodic, period, duration and step_limit), the corner winds u.bin and
// v.bin, and the cell values start.bin. It writes middle.bin and end.bin. Arrays have longitude fastest.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/plane.hpp"
#include "common/raw_file.hpp"
#include "transport/grid.hpp"
#include "transport/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::transport {
namespace {

plane read_plane(std::filesystem::path const& path, iso::index nx, iso::index ny) {
    return {.nx = nx, .ny = ny, .values = read_raw(path, static_cast<std::size_t>(nx * ny))};
}

std::vector<double> read_axis(nlohmann::json const& problem, std::string const& name) {
    auto axis = problem.at(name).get<std::vector<double>>();
    if (axis.size() < 2 || std::ranges::adjacent_find(axis, std::greater_equal{}) != axis.end())
        throw std::runtime_error("problem.json needs at least two values of " + name + ", ascending");
    return axis;
}

winds read_winds(nlohmann::json const& problem, std::filesystem::path const& folder) {
    winds corners;
    corners.longitude = read_axis(problem, "longitude");
    corners.latitude = read_axis(problem, "latitude");
    corners.periodic = problem.at("periodic");
    corners.u = read_plane(folder / "u.bin", std::ssize(corners.longitude), std::ssize(corners.latitude));
    corners.v = read_plane(folder / "v.bin", corners.u.nx, corners.u.ny);
    return corners;
}

/// The steps that just cover the problem's duration, unless `steps` is given or they would pass its limit.
schedule make_schedule(nlohmann::json const& problem, grid const& cells, std::int64_t steps) {
    schedule time{.steps = steps, .dt = stable_step(cells), .period = problem.at("period")};
    if (steps >= 0) return time;
    double const duration = problem.at("duration");
    double const needed = std::max(1.0, std::ceil(duration / time.dt));
    if (auto const& limit = problem.at("step_limit"); !limit.is_null() && needed > limit.get<double>()) {
        time.steps = limit;
        return time;
    }
    if (needed > most_steps)
        throw std::runtime_error("the run needs over " + std::to_string(most_steps) + " steps; give fewer --days");
    time.steps = static_cast<std::int64_t>(needed);
    time.dt = duration / needed;
    return time;
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend;
    std::int64_t steps = -1;
    std::string folder_name;
    app.description("The model behind examples/transport/main.py. Run that, or `make example NAME=transport`.");
    add_backend_option(app, backend);
    app.add_option("--steps", steps, "Steps (default: those of the problem)")->transform(whole_number(0, most_steps));
    app.add_option("folder", folder_name, "Where main.py has set the problem out")->type_name("DIR");
    app.parse(argc, argv);

    std::filesystem::path const folder = folder_name;
    std::ifstream description(folder / "problem.json");
    if (!description) throw std::runtime_error("found no problem.json; run this model through transport/main.py");
    auto const problem = nlohmann::json::parse(description);
    grid const cells = make_grid(read_winds(problem, folder));
    plane const start = read_plane(folder / "start.bin", cells.area.nx, cells.area.ny);
    schedule const time = make_schedule(problem, cells, steps);

    backend = choose_backend(backend);
    outcome const result = simulate(backend, cells, start, time);
    write_raw(folder / "middle.bin", result.middle.values);
    write_raw(folder / "end.bin", result.end.values);
    double const mass = integral(cells, start);
    print_report({{"backend", backend},
                  {"steps", time.steps},
                  {"dt", time.dt},
                  {"mass_drift", (integral(cells, result.end) + result.outflow - mass) / mass},
                  {"mass_outflow", result.outflow / mass},
                  {"seconds_per_step", result.seconds_per_step}},
                 true);
}

}  // namespace
}  // namespace examples::transport

int main(int argc, char** argv) {
    return examples::guarded_main("transport", [&](CLI::App& app) { examples::transport::run(app, argc, argv); });
}
