#include "mesh_shallow_water/simulate.hpp"

#include "common/ranks.hpp"
#include "common/time_loop.hpp"
#include "mesh_shallow_water/model.hpp"

#ifdef EXAMPLES_HAVE_MPI
#include "mesh_shallow_water/partition.hpp"
#endif

#include <memory>

namespace examples::mesh_shallow_water {
namespace {

undivided all_of(voronoi_mesh const& mesh) {
    return {.cells = std::ssize(mesh.cell_area),
            .edges = std::ssize(mesh.edge_length),
            .vertices = std::ssize(mesh.vertex_area)};
}

outcome simulate_alone(auto backend, voronoi_mesh const& mesh, double dt, std::int64_t steps) {
    model water(backend, all_of(mesh), bind_tables(backend, mesh), mesh, steady_flow(mesh));
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { water.step(dt); });
    return {.flow = {.h = download(backend, water.now().h), .u = download(backend, water.now().u)},
            .seconds_per_step = seconds_per_step};
}

#ifdef EXAMPLES_HAVE_MPI
template <class Backend>
outcome simulate_on_ranks(Backend backend, voronoi_mesh const& mesh, double dt, std::int64_t steps) {
    undivided const whole = all_of(mesh);
    host_tables global;
    ranks::together([&] { global = bind_tables(iso::naive{}, mesh); });
    auto parts = partition(global, whole);
    std::unique_ptr<model<Backend, decltype(parts)>> water;
    ranks::together([&] {
        water = std::make_unique<model<Backend, decltype(parts)>>(backend, parts, local_tables(backend, parts, global),
                                                                  mesh, steady_flow(mesh));
    });
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { water->step(dt); });
    return {.flow = {.h = collect(backend, parts, water->now().h, cell, whole.cells),
                     .u = collect(backend, parts, water->now().u, edge, whole.edges)},
            .seconds_per_step = seconds_per_step};
}
#endif

}  // namespace

outcome simulate(std::string const& backend, voronoi_mesh const& mesh, double dt, std::int64_t steps) {
    return iso::with_backend(backend, [&](auto found) {
#ifdef EXAMPLES_HAVE_MPI
        if (ranks::are_launched()) return simulate_on_ranks(found, mesh, dt, steps);
#endif
        return simulate_alone(found, mesh, dt, steps);
    });
}

}  // namespace examples::mesh_shallow_water
