// The operators as a Python module, for model.py.
#include "common/module.hpp"
//
#include "common/backend.hpp"
#include "common/time_loop.hpp"
#include "mesh_operators/model.hpp"

#include <cstdint>

namespace examples::mesh_operators {
namespace {

mesh mesh_of(nb::dict const& arrays) {
    auto const rows = [](nb::handle array) { return nb::len(array); };
    std::size_t const cells = rows(arrays["area"]);
    std::size_t const edges = rows(arrays["length"]);
    std::size_t const slots = rows(arrays["sign"][0]);
    return {.cells = static_cast<int>(cells),
            .edges = static_cast<int>(edges),
            .vertices = static_cast<int>(rows(arrays["p_vertex"])),
            .slots = static_cast<int>(slots),
            .cell_edges = elements<std::int32_t>(arrays["cell_edges"], cells * slots),
            .edge_cells = elements<std::int32_t>(arrays["edge_cells"], edges * 2),
            .edge_vertices = elements<std::int32_t>(arrays["edge_vertices"], edges * 2),
            .sign = elements(arrays["sign"], cells * slots),
            .area = elements(arrays["area"], cells),
            .length = elements(arrays["length"], edges),
            .distance = elements(arrays["distance"], edges),
            .skew = elements(arrays["skew"], edges)};
}

template <class Backend>
double simulate_on(Backend backend, nb::dict const& arrays, std::int64_t steps, nb::dict& results) {
    mesh const host = mesh_of(arrays);
    model<Backend> const operators(backend, host);
    auto const p_cell = upload<cell>(backend, elements(arrays["p_cell"], host.cells), "p_cell");
    auto const p_vertex = upload<vertex>(backend, elements(arrays["p_vertex"], host.vertices), "p_vertex");
    auto const normal = upload<edge>(backend, elements(arrays["wind_normal"], host.edges), "wind_normal");
    auto const tangential = upload<edge>(backend, elements(arrays["wind_tangential"], host.edges), "wind_tangential");
    auto const noise = upload<vertex>(backend, elements(arrays["noise"], host.vertices), "noise");
    auto along = iso::make_field<double>(backend, normal.bounds(), "along");
    auto across = iso::make_field<double>(backend, normal.bounds(), "across");
    auto divergence = iso::make_field<double>(backend, p_cell.bounds(), "divergence");
    auto curl = iso::make_field<double>(backend, p_cell.bounds(), "curl");
    auto laplacian = iso::make_field<double>(backend, p_cell.bounds(), "laplacian");

    operators.gradient(across, along, p_cell, noise);
    operators.curl(curl, along);
    results["noise_gradient"] = download(backend, along);
    results["noise_curl"] = download(backend, curl);

    auto const apply = [&](std::int64_t /*step*/) {
        stop_if_interrupted();
        operators.gradient(across, along, p_cell, p_vertex);
        operators.divergence(divergence, normal);
        operators.curl(curl, tangential);
        operators.laplacian(laplacian, p_cell, p_vertex);
    };
    apply(0);
    results["gradient_tangential"] = download(backend, along);
    results["gradient_normal"] = download(backend, across);
    results["divergence"] = download(backend, divergence);
    results["curl"] = download(backend, curl);
    results["laplacian"] = download(backend, laplacian);
    return time_loop(backend, steps, apply);
}

/// Applies the operators to the mesh and the inputs in `arrays` once, and then `steps` more times by the clock.
/// Gives the backend's name, the seconds that all four take together, and the results by name.
nb::tuple simulate(nb::dict const& arrays, std::int64_t steps, std::string const& requested) {
    std::string const name = choose_backend(requested);
    nb::dict results;
    double const seconds =
        iso::with_backend(name, [&](auto backend) { return simulate_on(backend, arrays, steps, results); });
    return nb::make_tuple(name, seconds, results);
}

}  // namespace
}  // namespace examples::mesh_operators

NB_MODULE(mesh_operators, target) { target.def("simulate", &examples::mesh_operators::simulate); }
