#include "column_physics/simulate.hpp"

namespace examples::column_physics {

outcome simulate_on_gpu(settings const& chosen) { return simulate(iso::cuda{}, chosen); }

}  // namespace examples::column_physics
