// The cloud scheme as a plain CUDA kernel with a thread for each column, and the memory floor of a GPU, in the
// precision REAL.
#include <math.h>
#include <stddef.h>

#include <bit>
#include <string>

#include "microphysics/parameters.hpp"
#include "physics/versions.hpp"

namespace perftests::physics {
namespace {

using real = REAL;
#include "microphysics/plain.h"

__global__ void sweep(__grid_constant__ cloud_arrays const f, __grid_constant__ cloud_constants const c) {
    int const column = blockIdx.y * blockDim.x + threadIdx.x;
    if (column < f.length) cloud_column(&f, &c, blockIdx.x, column);
}

void launch(arrays<real> const& a, int threads) {
    sweep<<<dim3(a.blocks, (a.length + threads - 1) / threads), threads>>>(
        std::bit_cast<cloud_arrays>(a), std::bit_cast<cloud_constants>(examples::microphysics::parameters<real>{}));
}

struct alignas(16) pack {
    real x[16 / sizeof(real)];
};

/// Reads each input and writes each output once, two or three arrays at a time.
__global__ void move_packs(__grid_constant__ arrays<real> const a, size_t packs) {
    size_t const n = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (n >= packs) return;
    pack sum = reinterpret_cast<pack const*>(a.in[blockIdx.y])[n];
    if (blockIdx.y < NIN - NOUT) {
        pack const second = reinterpret_cast<pack const*>(a.in[NOUT + blockIdx.y])[n];
        for (size_t m = 0; m < sizeof(pack) / sizeof(real); ++m) sum.x[m] += second.x[m];
    }
    reinterpret_cast<pack*>(a.out[blockIdx.y])[n] = sum;
}

void move_bytes(arrays<real> const& a) {
    size_t const packs = sizeof(real) * a.length * a.levels * a.blocks / sizeof(pack);
    move_packs<<<dim3((packs + 255) / 256, NOUT), 256>>>(a, packs);
}

bool const is_enrolled = [] {
    for (layout const takes : {layout::flat, layout::blocked}) {
        enrol<real>({takes, "floor", move_bytes});
        for (int const threads : {64, 128})
            enrol<real>(
                {takes, "plain_cuda", [=](arrays<real> const& a) { launch(a, threads); }, std::to_string(threads)});
    }
    return true;
}();

}  // namespace
}  // namespace perftests::physics
