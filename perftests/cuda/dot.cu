// The hand-written CUDA twin of dot, on flat arrays: one kernel, whose last block adds up the sums of all blocks.
#include <algorithm>
#include <string>

#include "cuda/tile.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

constexpr int max_blocks = 8192;

__device__ double block_sums[max_blocks];
/// Zero between launches.
__device__ unsigned finished_blocks;

/// Every thread of the block must call this. Thread 0 gets the sum.
template <int Threads>
__device__ double sum_over_block(double value) {
    __shared__ double warp_sums[Threads / 32];
    for (int distance = 16; distance > 0; distance /= 2) value += __shfl_down_sync(~0U, value, distance);
    if (threadIdx.x % 32 == 0) warp_sums[threadIdx.x / 32] = value;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int warp = 1; warp < Threads / 32; ++warp) value += warp_sums[warp];
    }
    return value;
}

template <class T, int Threads, int Chunks>
__global__ void __launch_bounds__(Threads)
    dot(T* __restrict__ result, T const* __restrict__ a, T const* __restrict__ b, int points) {
    await_earlier_kernel();
    constexpr int width = 16 / sizeof(T);
    constexpr int step = Threads * width;
    constexpr int tile = Chunks * step;
    int const tiled = points / tile * tile;

    T sum = 0;
#pragma unroll 1
    for (int first = blockIdx.x * tile + threadIdx.x * width; first < tiled; first += gridDim.x * tile) {
        chunk<T, width> x[Chunks];
        chunk<T, width> y[Chunks];
#pragma unroll
        for (int n = 0; n < Chunks; ++n) {
            x[n] = load_chunk<width>(a + first + n * step);
            y[n] = load_chunk<width>(b + first + n * step);
        }
#pragma unroll
        for (int n = 0; n < Chunks; ++n) {
#pragma unroll
            for (int lane = 0; lane < width; ++lane) sum += x[n][lane] * y[n][lane];
        }
    }
    for (int at = tiled + blockIdx.x * Threads + threadIdx.x; at < points; at += gridDim.x * Threads) {
        sum += a[at] * b[at];
    }

    double const block_sum = sum_over_block<Threads>(sum);
    bool is_last = false;
    if (threadIdx.x == 0) {
        block_sums[blockIdx.x] = block_sum;
        __threadfence();
        is_last = atomicInc(&finished_blocks, gridDim.x - 1) == gridDim.x - 1;
        __threadfence();
    }
    if (!__syncthreads_or(is_last)) return;

    double total = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += Threads) total += __ldcg(&block_sums[block]);
    total = sum_over_block<Threads>(total);
    if (threadIdx.x == 0) *result = static_cast<T>(total);
}

/// The grid is `Waves` times the blocks that the device holds at once.
template <int Threads, int Chunks, int Waves>
struct launch {
    template <class T>
    void operator()(storage<T> const& fields) const {
        static int const resident = [] {
            int processors = 0;
            int blocks = 0;
            cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
            cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, dot<T, Threads, Chunks>, Threads, 0);
            return processors * blocks;
        }();
        auto const points = static_cast<int>(fields.size.points());
        constexpr int tile = Threads * Chunks * 16 / sizeof(T);
        int const blocks = std::min({Waves * resident, points / tile + 1, max_blocks});
        launched(dot<T, Threads, Chunks>, blocks, Threads)(fields.arrays[0].zero, fields.arrays[1].zero,
                                                           fields.arrays[2].zero, points);
    }
};

template <int Threads, int Chunks, int Waves>
bool enrol_dot() {
    std::string const name =
        "twin/block" + std::to_string(Threads) + "_chunks" + std::to_string(Chunks) + "_waves" + std::to_string(Waves);
    return enrol<plain_arrays>("dot", name, launch<Threads, Chunks, Waves>{});
}

bool const enrolled =
    enrol_dot<256, 2, 1>() && enrol_dot<256, 4, 1>() && enrol_dot<256, 2, 4>() && enrol_dot<1024, 1, 1>();

}  // namespace
}  // namespace perftests
