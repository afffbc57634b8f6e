// The command line of the column-physics example.
#include "column_physics/simulate.hpp"
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/raw_file.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::column_physics {
namespace {

/// Linux grants more memory than it has and then kills the process, so a failed allocation cannot be relied on.
void require_memory(settings const& chosen, std::string const& backend) {
    // A level has 7 values in the model and 6 on the host. Some backends also store each stage.
    iso::index const per_column = ((stores_stages(backend) ? 28 : 13) * chosen.levels) + 50;
    iso::index const needed = per_column * chosen.size * chosen.size * iso::index{sizeof(double)} >> 20;
    iso::index const present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    if (needed > present)
        throw std::runtime_error("--size and --levels need " + std::to_string(needed) +
                                 " MiB of memory, and this machine has " + std::to_string(present));
}

void dump(std::filesystem::path const& folder, outcome const& result) {
    write_raw(folder / "pressure.bin", result.pressure);
    write_raw(folder / "temperature.bin", result.temperature);
    write_raw(folder / "target.bin", result.target);
    write_raw(folder / "water.bin", result.water);
    write_raw(folder / "ground.bin", result.ground);
    write_raw(folder / "path.bin", result.path);
    write_raw(folder / "layers.bin", result.layers);
}

double sum(std::vector<double> const& values) {
    return static_cast<double>(std::accumulate(values.begin(), values.end(), 0.0L));
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend;
    settings chosen;
    std::string folder;
    bool as_json = false;
    app.description("Condensation, falling rain, vertical diffusion and remapping in columns over a hill.");
    add_backend_option(app, backend);
    app.add_option("--steps", chosen.steps, "Steps of 120 s (default: 90)")->transform(whole_number(0, most_steps));
    app.add_option("--size", chosen.size, "Columns along each side (default: 64)")->transform(whole_number(1, 65536));
    app.add_option("--levels", chosen.levels, "Levels in a column (default: 40)")->transform(whole_number(1, 10000));
    auto const* dumps = app.add_option("--dump", folder, "Write the final fields here")->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");
    app.parse(argc, argv);

    require_memory(chosen, backend);
    if (*dumps)
        prepare_dump(folder, {"pressure.bin", "temperature.bin", "target.bin", "water.bin", "ground.bin", "path.bin",
                              "layers.bin"});
    backend = choose_backend(backend);
    outcome const result = simulate(backend, chosen);
    if (*dumps) dump(folder, result);
    print_report({{"backend", backend},
                  {"size", chosen.size},
                  {"levels", chosen.levels},
                  {"steps", chosen.steps},
                  {"water_drift", (result.water_at_end - result.water_at_start) / result.water_at_start},
                  {"remap_drift", (sum(result.layers) - sum(result.path)) / sum(result.path)},
                  {"rain_mean", sum(result.ground) / static_cast<double>(result.ground.size())},
                  {"rain_max", std::ranges::max(result.ground)},
                  {"substeps_min", std::ranges::min(result.substeps)},
                  {"substeps_max", std::ranges::max(result.substeps)},
                  {"seconds_per_step", result.seconds_per_step}},
                 as_json);
}

}  // namespace
}  // namespace examples::column_physics

int main(int argc, char** argv) {
    return examples::guarded_main("column_physics",
                                  [&](CLI::App& app) { examples::column_physics::run(app, argc, argv); });
}
