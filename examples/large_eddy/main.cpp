// The compiled half of the large-eddy example. It runs alone too; main.py writes NetCDF, and adds the picture.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/ranks.hpp"
#include "common/raw_file.hpp"
#include "large_eddy/simulate.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::large_eddy {
namespace {

nlohmann::ordered_json report_of(std::string const& backend, setup const& chosen, outcome const& result) {
    nlohmann::ordered_json report{{"backend", backend},
                                  {"ranks", ranks::count()},
                                  {"size", chosen.size},
                                  {"spacing", result.spacing},
                                  {"steps", result.times.size() - 1},
                                  {"time", result.times.back()},
                                  {"energy", result.energies.back()},
                                  {"divergence", result.divergence},
                                  {"cycles", result.cycles},
                                  {"seconds_per_step", result.seconds_per_step}};
    if (chosen.is_cloud) {
        report["water_drift"] = result.water_drift;
        report["rain"] = result.rain;
        return report;
    }
    double peak = 0, when = 0;
    for (std::size_t n = 1; n < result.times.size(); ++n) {
        double const rate = (result.energies[n - 1] - result.energies[n]) / (result.times[n] - result.times[n - 1]);
        if (rate <= peak) continue;
        peak = rate;
        when = (result.times[n] + result.times[n - 1]) / 2;
    }
    report["dissipation_peak"] = peak;
    report["peak_time"] = when;
    return report;
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend, folder_name, problem = "taylor-green";
    std::int64_t steps = 0;
    bool as_json = false;
    setup chosen{.size = 32, .steps = {}};
    app.description("A large-eddy model with a multigrid projection. `make example NAME=large_eddy` also draws it.");
    add_backend_option(app, backend);
    app.add_option("--case", problem, "The flow (default: taylor-green)")
        ->check(CLI::IsMember({"taylor-green", "cloud"}));
    app.add_option("--size", chosen.size, "Cells along each side (default: 32)")->transform(whole_number(4, 2048));
    auto* const counts =
        app.add_option("--steps", steps, "Steps of the longest stable length")->transform(whole_number(0, most_steps));
    auto const* lasts =
        app.add_option("--time", chosen.time, "Time to cover (default: 10, or 1800 s for the cloud)")->excludes(counts);
    auto* const dumps =
        app.add_option("--dump", folder_name, "Write the fields, times.bin and energies.bin here")->type_name("DIR");
    app.add_flag("--section", chosen.is_section, "Dump only one plane across j")->needs(dumps);
    app.add_flag("--json", as_json, "Print the report as one line of JSON");

    std::filesystem::path folder;
    ranks::together([&] {
        app.parse(argc, argv);
        if (!(chosen.time >= 0 && chosen.time <= 1e6))
            throw std::runtime_error("--time: needs a number from 0 to 1000000");
        chosen.is_cloud = problem == "cloud";
        if (!*lasts) chosen.time = chosen.is_cloud ? 1800 : 10;
        if (*counts) chosen.steps = steps;
        folder = folder_name;
        if (!*dumps) return;
        chosen.take = [&](std::string const& name, std::vector<double> const& values) {
            write_raw(folder / (name + ".bin"), values);
        };
        if (ranks::is_first()) prepare_dump(folder, {"u.bin", "v.bin", "w.bin", "times.bin", "energies.bin"});
    });
    ranks::pick_gpu(backend);
    ranks::together([&] { backend = choose_backend(backend); });
    outcome const result = simulate(backend, chosen);
    ranks::on_first([&] {
        if (chosen.take) {
            chosen.take("times", result.times);
            chosen.take("energies", result.energies);
        }
        print_report(report_of(backend, chosen, result), as_json);
    });
}

}  // namespace
}  // namespace examples::large_eddy

int main(int argc, char** argv) {
    return examples::guarded_main_on_ranks("large_eddy",
                                           [&](CLI::App& app) { examples::large_eddy::run(app, argc, argv); });
}
