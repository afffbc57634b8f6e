// The command line of the shallow-water example.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/plane.hpp"
#include "common/ranks.hpp"
#include "common/raw_file.hpp"
#include "shallow_water/simulate.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace examples::shallow_water {
namespace {

/// Linux grants more memory than it has and then kills the process, so a failed allocation cannot be relied on.
void require_memory(iso::index size, std::string const& backend) {
    // The ranks share the model's 9 fields, and the first has a copy of 3. Some backends also store each stage.
    iso::index const field = size * size * iso::index{sizeof(double)};
    iso::index const shared = (stores_stages(backend) ? 22 : 9) * field;
    iso::index const needed = (shared / ranks::count() * ranks::count_on_node()) + (ranks::is_first() ? 3 * field : 0);
    iso::index const present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (needed > present)
        throw std::runtime_error("--size " + std::to_string(size) + " needs " + std::to_string(needed >> 20) +
                                 " MiB of memory, and this machine has " + std::to_string(present >> 20));
}

/// NCAR's files have j fastest, and periodic copies in a further row and column.
void dump(std::filesystem::path const& path, plane const& field) {
    auto const wrapped = [&](auto y, auto x) { return field(x % field.nx, y % field.ny); };
    write_raw(path, tabulate(field.ny + 1, field.nx + 1, wrapped).values);
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend;
    std::int64_t steps = 4000;
    iso::index size = 64;
    std::string folder;
    bool as_json = false;
    app.description("NCAR's shallow-water benchmark on a doubly periodic grid.");
    add_backend_option(app, backend);
    app.add_option("--steps", steps, "Steps of 90 s (default: 4000)")->transform(whole_number(0, most_steps));
    app.add_option("--size", size, "Cells along each side (default: 64)")->transform(whole_number(2, 65536));
    auto const* dumps = app.add_option("--dump", folder, "Write u.bin, v.bin and p.bin here")->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");

    ranks::together([&] {
        app.parse(argc, argv);
        require_memory(size, backend);
        if (*dumps && ranks::is_first()) prepare_dump(folder, {"u.bin", "v.bin", "p.bin"});
    });
    ranks::pick_gpu(backend);
    ranks::together([&] { backend = choose_backend(backend); });
    outcome const result = simulate(backend, size, steps);
    ranks::on_first([&] {
        auto const& [fields, seconds_per_step] = result;
        if (*dumps) {
            dump(std::filesystem::path(folder) / "u.bin", fields.u);
            dump(std::filesystem::path(folder) / "v.bin", fields.v);
            dump(std::filesystem::path(folder) / "p.bin", fields.p);
        }
        print_report({{"backend", backend},
                      {"ranks", ranks::count()},
                      {"size", size},
                      {"steps", steps},
                      {"u_max", std::ranges::max(fields.u.values)},
                      {"v_max", std::ranges::max(fields.v.values)},
                      {"p_min", std::ranges::min(fields.p.values)},
                      {"p_max", std::ranges::max(fields.p.values)},
                      {"seconds_per_step", seconds_per_step}},
                     as_json);
    });
}

}  // namespace
}  // namespace examples::shallow_water

int main(int argc, char** argv) {
    return examples::guarded_main_on_ranks("shallow_water",
                                           [&](CLI::App& app) { examples::shallow_water::run(app, argc, argv); });
}
