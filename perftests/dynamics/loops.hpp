// The loops of the plain versions: OpenMP's from g++, and a thread for each point from nvcc.
#pragma once

#include <algorithm>
#include <cstddef>

#include "dynamics/versions.hpp"

#ifdef __CUDACC__
#define PERFTESTS_POINT __host__ __device__ __forceinline__
#define PERFTESTS_INDEPENDENT
#else
#define PERFTESTS_POINT [[gnu::always_inline]] inline
#ifdef __clang__
#define PERFTESTS_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define PERFTESTS_INDEPENDENT _Pragma("GCC ivdep")
#endif
#endif

namespace perftests::dynamics {

#ifdef __CUDACC__

template <class Visit>
__global__ void visit_grid(shape size, int halo, Visit visit) {
    int const x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x) - halo;
    int const y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y) - halo;
    int const z = static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z) - halo;
    if (x < size.ni + halo && y < size.nj + halo && z < size.nk + halo) visit(x, y, z);
}

template <class Visit>
void over_grid(shape size, int halo, Visit visit) {
    auto const blocks = [&](int points, int each) { return static_cast<unsigned>((points + 2 * halo - 1) / each + 1); };
    visit_grid<<<dim3(blocks(size.ni, 64), blocks(size.nj, 2), blocks(size.nk, 2)), dim3(64, 2, 2)>>>(size, halo,
                                                                                                      visit);
}

template <layout Layout, class Visit>
__global__ void visit_mesh(int count, int levels, Visit visit) {
    unsigned const thread = blockIdx.x * blockDim.x + threadIdx.x;
    if constexpr (Layout == layout::levels_first) {
        if (thread < unsigned(count) * levels) visit(thread / levels, thread % levels);
    } else if (thread < count) {
        visit(thread, blockIdx.y);
    }
}

template <layout Layout, bool LevelsInside = false, class Visit>
void over_mesh(int count, int levels, Visit visit) {
    dim3 const blocks = Layout == layout::levels_first ? dim3((std::size_t{1} * count * levels + 255) / 256)
                                                       : dim3((count + 255) / 256, levels);
    visit_mesh<Layout><<<blocks, 256>>>(count, levels, visit);
}

#else

/// `visit` is a copy, which no store can change.
template <class Visit>
[[gnu::flatten, gnu::noinline]] void over_plane(shape size, int halo, int z, Visit const visit) {
    for (int y = -halo; y < size.nj + halo; ++y) {
        PERFTESTS_INDEPENDENT
        for (int x = -halo; x < size.ni + halo; ++x) visit(x, y, z);
    }
}

/// Calls `visit(x, y, z)` on the interior and `halo` points round it.
template <class Visit>
void over_grid(shape size, int halo, Visit const& visit) {
#pragma omp parallel for schedule(static)
    for (int z = -halo; z < size.nk + halo; ++z) over_plane(size, halo, z, visit);
}

template <bool LevelsInside, class Visit>
[[gnu::flatten, gnu::noinline]] void over_batch(int first, int end, int levels, Visit const visit) {
    if constexpr (LevelsInside) {
        for (int n = first; n < end; ++n) {
            PERFTESTS_INDEPENDENT
            for (int z = 0; z < levels; ++z) visit(n, z);
        }
    } else {
        for (int z = 0; z < levels; ++z) {
            PERFTESTS_INDEPENDENT
            for (int n = first; n < end; ++n) visit(n, z);
        }
    }
}

/// Takes an index in one block.
template <class Visit>
struct in_block {
    Visit visit;
    int block;

    PERFTESTS_POINT void operator()(int index, int z) const { visit(place{index, block}, z); }
};

/// Calls `visit(n, z)`. ICON has `LevelsInside` as a choice in any layout.
template <layout Layout, bool LevelsInside = false, class Visit>
void over_mesh(int count, int levels, Visit const& visit) {
    constexpr int batch = Layout == layout::blocked ? nproma : 512;
    constexpr bool inside = Layout == layout::levels_first || LevelsInside;
#pragma omp parallel for schedule(static)
    for (int first = 0; first < count; first += batch) {
        int const end = std::min(first + batch, count);
        if constexpr (Layout == layout::blocked)
            over_batch<inside>(0, end - first, levels, in_block<Visit>{visit, first / nproma});
        else
            over_batch<inside>(first, end, levels, visit);
    }
}

#endif

}  // namespace perftests::dynamics
