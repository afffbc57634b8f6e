#include "shallow_water/simulate.hpp"

#include "common/decomposed.hpp"
#include "common/time_loop.hpp"

namespace examples::shallow_water {
namespace {

template <class Backend, class Cells>
outcome simulate_on(Backend backend, Cells const& cells, std::int64_t steps) {
    iso::index const size = cells.whole().size(i);
    model<Backend, Cells> water(backend, cells);
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { water.step(); });
    auto const on_host = [&](auto const& field) { return collect(backend, cells, field, size, size); };
    return {.fields = iso::map(on_host, water.now()), .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, iso::index size, std::int64_t steps) {
    auto const run = [&](auto const& cells) {
        return iso::with_backend(backend, [&](auto found) { return simulate_on(found, cells, steps); });
    };
    return with_cells(rectangle(size, size), 1, run, iso::periodic(i), iso::periodic(j));
}

}  // namespace examples::shallow_water
