#include "shallow_water/simulate.hpp"

namespace examples::shallow_water {

outcome simulate_on_gpu(iso::index size, std::int64_t steps) { return simulate(iso::cuda{}, size, steps); }

}  // namespace examples::shallow_water
