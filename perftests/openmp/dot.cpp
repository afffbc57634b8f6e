// The hand-written OpenMP twin of dot, on flat arrays.
#include <array>
#include <cstddef>
#include <string>

#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "openmp/pack.hpp"

namespace perftests {
namespace {

/// Each thread reads `Streams` distant parts of the arrays at once, which keeps more hardware prefetchers busy.
template <int Streams, class T>
void dot(storage<T> const& fields) {
    constexpr int packs = 4 / Streams;
    constexpr std::ptrdiff_t step = std::ptrdiff_t{packs} * lanes<T>;
    std::ptrdiff_t const points = fields.size.points();
    std::ptrdiff_t const part = points / (Streams * step) * step;
    T const* const a = fields.arrays[1].zero;
    T const* const b = fields.arrays[2].zero;

    T total = 0;
#pragma omp parallel reduction(+ : total)
    {
        std::array<pack<T>, 4> sums{};
#pragma omp for schedule(static) nowait
        for (std::ptrdiff_t first = 0; first < part; first += step) {
#pragma GCC unroll 4
            for (int n = 0; n < 4; ++n) {
                std::ptrdiff_t const at = first + n / packs * part + std::ptrdiff_t{n % packs} * lanes<T>;
                sums[n] += load(a + at) * load(b + at);
            }
        }
        pack<T> const sum = sums[0] + sums[1] + sums[2] + sums[3];
        for (int lane = 0; lane < lanes<T>; ++lane) total += sum[lane];
    }
    for (std::ptrdiff_t at = Streams * part; at < points; ++at) total += a[at] * b[at];
    *fields.arrays[0].zero = total;
}

template <int Streams>
bool enrol_dot() noexcept {
    return enrol<plain_arrays>("dot", "twin/streams" + std::to_string(Streams),
                               [](auto const& fields) { dot<Streams>(fields); });
}

bool const enrolled = enrol_dot<1>() && enrol_dot<2>() && enrol_dot<4>();

}  // namespace
}  // namespace perftests
