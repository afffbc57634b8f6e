// What the planner and the tiling know of a CPU.
#pragma once

#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

/// Asked at run time, since a build for a level such as x86-64-v4 meets both makes.
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)
inline bool tunes_for_amd = __builtin_cpu_is("amd") != 0;
#else
inline bool tunes_for_amd = false;
#endif

/// Fitted to perftests/plans on Intel Xeons (AVX-512).
struct cpu {
    static constexpr cost_model costs{
        .width = 1,
        .rows = 4,
        .store_cost = 36,
        .kernel_limit = 2400,
        .byte_cost = 3,
        .read_cost = 1.5,
        .mesh_read_cost = 1.5,
        .neighbour_cost = 2.5,
        .gather_cost = 10,
        .serial_share = 0.6,
        .block_columns = 1,
        .windows = {.cost = 4, .max_stages = 12, .max_bytes = 768, .max_halo = 32, .traffic = 1.15}};
    static constexpr double max_waste = 1.4;                   // Of tiles, over kernels that run one by one.
    static constexpr index min_width = 128, max_width = 4096;  // Of a tile.
    static constexpr index min_tile_points = 12000;
    static constexpr double max_column_tile_bytes = 1 << 19;  // Of the temporaries of a tile without a halo.
    static constexpr index column_tile_levels = 20;           // The streams of an array that prefetching can follow.
    static constexpr int indirect_work = 1200;                // In one register tile on a mesh.
};

}  // namespace isotach::detail
