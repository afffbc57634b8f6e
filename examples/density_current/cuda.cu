#include "density_current/simulate.hpp"

namespace examples::density_current {

outcome simulate_on_gpu(setup const& run) { return simulate(iso::cuda{}, run); }

}  // namespace examples::density_current
