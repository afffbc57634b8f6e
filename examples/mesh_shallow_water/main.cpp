// The command line of the shallow-water example on a Voronoi sphere.
#include "common/backend.hpp"
#include "common/command_line.hpp"
#include "common/ranks.hpp"
#include "common/raw_file.hpp"
#include "mesh_shallow_water/mesh.hpp"
#include "mesh_shallow_water/simulate.hpp"
#include "mesh_shallow_water/williamson.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace examples::mesh_shallow_water {
namespace {

constexpr double duration = 5 * day;

/// Gravity waves limit the step on fine meshes, and the Coriolis force on coarse ones.
std::int64_t steps_in_duration(int level) { return std::max(20 << level, 120); }

/// Linux grants more memory than it has and then kills the process, so a failed allocation cannot be relied on.
void require_memory(int level) {
    constexpr std::int64_t bytes_per_cell = 2500;  // the mesh, the backend's copy of it, the states and the stages
    // Every rank builds the whole mesh.
    std::int64_t const needed = bytes_per_cell * cells_at(level) * ranks::count_on_node();
    std::int64_t const present = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (needed > present)
        throw std::runtime_error("--level " + std::to_string(level) + " needs " + std::to_string(needed >> 20) +
                                 " MiB of memory, and this machine has " + std::to_string(present >> 20));
}

/// The fields, and the geometry that is needed to plot and to integrate them.
void dump(std::filesystem::path const& folder, voronoi_mesh const& mesh, host_state const& flow) {
    write_raw(folder / "h.bin", flow.h);
    write_raw(folder / "u.bin", flow.u);
    std::vector<double> cells, edges;
    for (std::size_t c = 0; c < flow.h.size(); ++c) {
        point const at = mesh.cell_position[c];
        cells.insert(cells.end(), {at.x, at.y, at.z, mesh.cell_area[c]});
    }
    for (std::size_t e = 0; e < flow.u.size(); ++e) {
        point const at = mesh.edge_position[e], normal = mesh.edge_normal[e];
        edges.insert(edges.end(), {at.x, at.y, at.z, normal.x, normal.y, normal.z, edge_area(mesh, e)});
    }
    write_raw(folder / "cells.bin", cells);
    write_raw(folder / "edges.bin", edges);
}

void run(CLI::App& app, int argc, char const* const* argv) {
    std::string backend;
    std::int64_t steps = -1;
    int level = 4;
    std::string folder;
    bool as_json = false;
    app.description("Williamson's steady zonal flow, by the TRiSK scheme on a Voronoi sphere.");
    add_backend_option(app, backend);
    app.add_option("--steps", steps, "Steps (default: those of 5 days)")->transform(whole_number(0, most_steps));
    app.add_option("--level", level, "Bisections of the icosahedron, for 10 * 4^level + 2 cells (default: 4)")
        ->transform(whole_number(0, 12));
    auto const* dumps =
        app.add_option("--dump", folder, "Write h.bin, u.bin, cells.bin and edges.bin here")->type_name("DIR");
    app.add_flag("--json", as_json, "Print the report as one line of JSON");

    ranks::together([&] {
        app.parse(argc, argv);
        require_memory(level);
        if (*dumps && ranks::is_first()) prepare_dump(folder, {"h.bin", "u.bin", "cells.bin", "edges.bin"});
    });
    ranks::pick_gpu(backend);
    ranks::together([&] { backend = choose_backend(backend); });
    double const dt = duration / static_cast<double>(steps_in_duration(level));
    if (steps < 0) steps = steps_in_duration(level);
    voronoi_mesh mesh;
    ranks::together([&] { mesh = make_mesh(level, earth_radius); });
    outcome const result = simulate(backend, mesh, dt, steps);
    ranks::on_first([&] {
        auto const& [flow, seconds_per_step] = result;
        if (*dumps) dump(folder, mesh, flow);
        errors const error = errors_of(mesh, flow);
        double const distances = std::accumulate(mesh.edge_distance.begin(), mesh.edge_distance.end(), 0.0);
        print_report({{"backend", backend},
                      {"ranks", ranks::count()},
                      {"level", level},
                      {"cells", flow.h.size()},
                      {"spacing", distances / static_cast<double>(flow.u.size())},
                      {"steps", steps},
                      {"dt", dt},
                      {"days", static_cast<double>(steps) * dt / day},
                      {"h_error", error.h},
                      {"u_error", error.u},
                      {"mass_drift", error.mass},
                      {"seconds_per_step", seconds_per_step}},
                     as_json);
    });
}

}  // namespace
}  // namespace examples::mesh_shallow_water

int main(int argc, char** argv) {
    return examples::guarded_main_on_ranks("mesh_shallow_water",
                                           [&](CLI::App& app) { examples::mesh_shallow_water::run(app, argc, argv); });
}
