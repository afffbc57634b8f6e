#include "transport/simulate.hpp"

namespace examples::transport {

outcome simulate_on_gpu(grid const& cells, plane const& start, schedule const& time) {
    return simulate(iso::cuda{}, cells, start, time);
}

}  // namespace examples::transport
