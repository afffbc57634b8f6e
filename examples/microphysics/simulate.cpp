#include "microphysics/simulate.hpp"

#include "common/time_loop.hpp"
#include "microphysics/model.hpp"
#include "microphysics/reference.hpp"

#include <cmath>
#include <cstddef>
#include <numeric>
#include <utility>

namespace examples::microphysics {
namespace {

/// In kg/m^2, summed over the columns.
long double water_in(columns const& air, double gravity) {
    long double sum = 0;
    for (int s = input::water; s < input::forcing; ++s)
        for (iso::index n = 0; n < air.levels; ++n)
            for (iso::index x = 0; x < air.count; ++x)
                sum += air(s, n, x) * (air(input::p_half, n + 1, x) - air(input::p_half, n, x)) / gravity;
    return sum;
}

/// NaN if any difference is.
double largest_error(std::vector<double> const& found, std::vector<double> const& expected) {
    std::vector<double> const scales = scales_of(expected);
    std::size_t const size = expected.size() / scales.size();
    double largest = 0;
    for (std::size_t n = 0; n < found.size(); ++n)
        largest = iso::max(largest, std::abs(found[n] - expected[n]) / scales[n / size]);
    return largest;
}

template <class Backend>
outcome simulate_on(Backend backend, columns air, parameters<double> const& constants, std::int64_t steps) {
    std::vector<double> const target = close_columns(air);
    model<Backend> clouds(backend, air, target, constants);
    // Both start from one state. Over many steps, a threshold would let their rounding errors grow.
    auto const error_now = [&] {
        clouds.diagnose();
        return largest_error(clouds.outputs(), plain_step(air, constants));
    };
    long double const at_start = water_in(air, constants.gravity);
    double const first_error = error_now();
    double const seconds_per_step = time_loop(backend, steps, [&](std::int64_t) { clouds.step(); });
    clouds.read_inputs(air);
    double const error = iso::max(first_error, error_now());
    std::vector<double> fallen = clouds.fallen();
    long double const gain = std::accumulate(fallen.begin(), fallen.end(), water_in(air, constants.gravity)) - at_start;
    return {.air = std::move(air),
            .fallen = std::move(fallen),
            .water_drift = static_cast<double>(gain == 0 ? 0 : gain / at_start),
            .reference_error = error,
            .seconds_per_step = seconds_per_step};
}

}  // namespace

outcome simulate(std::string const& backend, columns air, parameters<double> const& constants, std::int64_t steps) {
    auto const run = [&](auto found) { return simulate_on(found, std::move(air), constants, steps); };
#ifdef __CUDACC__
    return iso::with_backend<iso::cuda, iso::openmp, iso::naive>(backend, run);
#else
    return iso::with_backend<iso::openmp, iso::naive>(backend, run);
#endif
}

}  // namespace examples::microphysics
