// The compiled half of the density-current example. It runs alone too; main.py adds the picture.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/plane.hpp"
#include "common/ranks.hpp"
#include "common/raw_file.hpp"
#include "density_current/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace examples::density_current {
namespace {

constexpr double height = 6400;   // m; the domain is four times as long
constexpr double duration = 900;  // s

/// The nearest spacing that divides the domain, and the longest step that divides the duration and keeps sound stable.
setup make_setup(double dx) {
    if (!(dx >= 5 && dx <= 1600)) throw std::runtime_error("--dx: needs a number of metres from 5 to 1600");
    iso::index const rows = std::lround(height / dx);
    double const steps = std::ceil(duration * 800 * static_cast<double>(rows) / height);
    return {.columns = 4 * rows,
            .rows = rows,
            .dx = height / static_cast<double>(rows),
            .dt = duration / steps,
            .steps = static_cast<std::int64_t>(steps)};
}

/// The outermost place in the lowest row where theta is -1 K, or 0 before such air has reached the ground.
double front(plane const& theta, double dx) {
    iso::index x = theta.nx - 1;
    while (x >= 0 && theta(x, 0) > -1) --x;
    if (x < 0) return 0;
    double const beyond = x + 1 < theta.nx ? (-1 - theta(x, 0)) / (theta(x + 1, 0) - theta(x, 0)) : 0.5;
    return (static_cast<double>(x) + 0.5 + beyond) * dx;
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend;
    std::int64_t steps = -1;
    double dx = 100;
    std::string folder_name;
    bool as_json = false;
    app.description("Straka's density current. `make example NAME=density_current` also draws it.");
    add_backend_option(app, backend);
    app.add_option("--steps", steps, "Steps (default: those of 900 s)")->transform(whole_number(0, most_steps));
    app.add_option("--dx", dx, "The grid spacing (default: 100)")->type_name("METRES");
    auto const* dumps =
        app.add_option("--dump", folder_name, "Write u.bin, w.bin, theta.bin and p.bin here")->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");

    setup chosen;
    std::filesystem::path folder;
    ranks::together([&] {
        app.parse(argc, argv);
        chosen = make_setup(dx);
        if (steps >= 0) chosen.steps = steps;
        folder = folder_name;
        if (*dumps && ranks::is_first()) prepare_dump(folder, {"u.bin", "w.bin", "theta.bin", "p.bin"});
    });
    ranks::pick_gpu(backend);
    ranks::together([&] { backend = choose_backend(backend); });
    outcome const result = simulate(backend, chosen);
    ranks::on_first([&] {
        auto const& [fields, seconds_per_step] = result;
        if (*dumps) {
            write_raw(folder / "u.bin", fields.u.values);
            write_raw(folder / "w.bin", fields.w.values);
            write_raw(folder / "theta.bin", fields.theta.values);
            write_raw(folder / "p.bin", fields.p.values);
        }
        print_report({{"backend", backend},
                      {"ranks", ranks::count()},
                      {"dx", chosen.dx},
                      {"cells", {chosen.columns, chosen.rows}},
                      {"steps", chosen.steps},
                      {"dt", chosen.dt},
                      {"theta_min", std::ranges::min(fields.theta.values)},
                      {"front", front(fields.theta, chosen.dx)},
                      {"u_max", std::ranges::max(fields.u.values)},
                      {"u_min", std::ranges::min(fields.u.values)},
                      {"w_max", std::ranges::max(fields.w.values)},
                      {"w_min", std::ranges::min(fields.w.values)},
                      {"seconds_per_step", seconds_per_step}},
                     as_json);
    });
}

}  // namespace
}  // namespace examples::density_current

int main(int argc, char** argv) {
    return examples::guarded_main_on_ranks("density_current",
                                           [&](CLI::App& app) { examples::density_current::run(app, argc, argv); });
}
