// The floor: `c = a + b` on flat arrays, 16 bytes an access.
#include <string>

#include "cuda/tile.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

template <class T, int Threads, int Chunks>
__global__ void __launch_bounds__(Threads)
    add(T* __restrict__ c, T const* __restrict__ a, T const* __restrict__ b, int points) {
    await_earlier_kernel();
    constexpr int width = 16 / sizeof(T);
    constexpr int step = Threads * width;
    int const first = blockIdx.x * (Chunks * step) + threadIdx.x * width;

    if (first + (Chunks - 1) * step + width > points) {
        for (int n = 0; n < Chunks; ++n) {
            int const begin = first + n * step;
            for (int at = begin; at < min(begin + width, points); ++at) c[at] = a[at] + b[at];
        }
        return;
    }
    chunk<T, width> sums[Chunks];
#pragma unroll
    for (int n = 0; n < Chunks; ++n) {
        auto const x = load_chunk<width>(a + first + n * step);
        auto const y = load_chunk<width>(b + first + n * step);
#pragma unroll
        for (int lane = 0; lane < width; ++lane) sums[n][lane] = x[lane] + y[lane];
    }
#pragma unroll
    for (int n = 0; n < Chunks; ++n) store_chunk(c + first + n * step, sums[n], width);
}

template <int Threads, int Chunks>
struct launch {
    template <class T>
    void operator()(storage<T> const& fields) const {
        auto const points = static_cast<int>(fields.size.points());
        constexpr int block_points = Threads * Chunks * 16 / sizeof(T);
        launched(add<T, Threads, Chunks>, (points - 1) / block_points + 1, Threads)(
            fields.arrays[0].zero, fields.arrays[1].zero, fields.arrays[2].zero, points);
    }
};

template <int Threads, int Chunks>
bool enrol_add() {
    std::string const name = "floor/block" + std::to_string(Threads) + "_chunks" + std::to_string(Chunks);
    return enrol<plain_arrays>("add", name, launch<Threads, Chunks>{});
}

bool const enrolled = enrol_add<256, 1>() && enrol_add<1024, 1>() && enrol_add<128, 2>() && enrol_add<256, 4>();

}  // namespace
}  // namespace perftests
