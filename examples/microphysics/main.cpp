// The command line of the microphysics example.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/raw_file.hpp"
#include "microphysics/simulate.hpp"

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <map>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::microphysics {
namespace {

/// Linux grants more memory than it has and then kills the process, so a failed allocation cannot be relied on.
void require_memory(std::int64_t count, std::int64_t levels, std::string const& backend) {
    // A level has 54 values in the model and 78 on the host. Some backends also store each stage.
    std::int64_t const needed = (stores_stages(backend) ? 200 : 170) * (levels + 1) * count * 8 >> 20;
    std::int64_t const present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20;
    if (needed > present)
        throw std::runtime_error(std::to_string(count) + " columns of " + std::to_string(levels) + " levels need " +
                                 std::to_string(needed) + " MiB of memory, and this machine has " +
                                 std::to_string(present) + "; choose a smaller --size");
}

void dump(std::filesystem::path const& folder, outcome const& result) {
    columns const& air = result.air;
    auto const write = [&](char const* name, int first, int count) {
        std::vector<double> values;
        for (int n = first; n < first + count; ++n)
            values.insert(values.end(), &air.values[air.place(n, 0, 0)], &air.values[air.place(n, air.levels, 0)]);
        write_raw(folder / name, values);
    };
    write("pressure.bin", input::p, 1);
    write("temperature.bin", input::t, 1);
    write("cover.bin", input::cover, 1);
    write("water.bin", input::water, 5);
    write_raw(folder / "fallen.bin", result.fallen);
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend, source, folder;
    std::int64_t steps = 6, size = 256, levels = 137;
    std::vector<std::string> off;
    bool as_json = false;
    parameters<double> constants;
    std::map<std::string, bool*> const switches{{"ice_supersaturation", &constants.ice_supersaturation},
                                                {"power_law_rain", &constants.power_law_rain},
                                                {"given_aerosol", &constants.given_aerosol},
                                                {"riming", &constants.riming},
                                                {"variable_speeds", &constants.variable_speeds}};
    app.description("A one-moment cloud scheme with five species of water, in columns of air.");
    add_backend_option(app, backend);
    app.get_option("--backend")->description("auto (default), cuda, openmp or naive");
    app.add_option("--steps", steps, "Steps of an hour (default: 6)")->transform(whole_number(0, most_steps));
    auto* const reads =
        app.add_option("--columns", source, "Read the columns from here (default: a made-up front)")->type_name("DIR");
    auto const* sized =
        app.add_option("--size", size, "Columns; those that are read repeat (default: 256, or all that are read)")
            ->transform(whole_number(1, 10'000'000));
    app.add_option("--levels", levels, "Levels of the made-up columns (default: 137)")
        ->transform(whole_number(1, 10000))
        ->excludes(reads);
    app.add_option("--off", off, "Switches to turn off")->delimiter(',')->check(CLI::IsMember(switches));
    auto const* dumps = app.add_option("--dump", folder, "Write the final fields here")->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");
    app.parse(argc, argv);

    if (backend.starts_with("checked"))
        throw std::runtime_error(
            "--backend or ISOTACH_BACKEND: this example is built for cuda, openmp and naive, and not for " + backend);
    for (std::string const& name : off) *switches.at(name) = false;
    columns const given = *reads ? read_columns(source) : columns{};
    if (*reads) levels = given.levels;
    if (*reads && !*sized) size = given.count;
    require_memory(size, levels, backend);
    if (*dumps) prepare_dump(folder, {"pressure.bin", "temperature.bin", "cover.bin", "water.bin", "fallen.bin"});
    backend = choose_backend(backend);
    outcome const result =
        simulate(backend, *reads ? repeated(given, size) : make_columns(size, levels), constants, steps);
    if (*dumps) dump(folder, result);
    print_report({{"backend", backend},
                  {"size", size},
                  {"levels", levels},
                  {"steps", steps},
                  {"water_drift", result.water_drift},
                  {"reference_error", result.reference_error},
                  {"precipitation",
                   std::accumulate(result.fallen.begin(), result.fallen.end(), 0.0) / static_cast<double>(size)},
                  {"seconds_per_step", result.seconds_per_step}},
                 as_json);
}

}  // namespace
}  // namespace examples::microphysics

int main(int argc, char** argv) {
    return examples::guarded_main("microphysics", [&](CLI::App& app) { examples::microphysics::run(app, argc, argv); });
}
