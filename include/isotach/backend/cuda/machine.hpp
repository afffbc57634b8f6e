// What the planner and the choice of register tile shapes know of a GPU.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

/// The costs are fitted to perftests/plans on an NVIDIA H100 and an H200, and the limits are measured on the latter.
struct gpu {
    static constexpr cost_model costs{.width = 2,
                                      .rows = 4,
                                      .store_cost = 80,
                                      .kernel_limit = 5000,
                                      .private_stride = warp_lanes,
                                      .byte_cost = 5,
                                      .read_cost = 6.5,
                                      .mesh_read_cost = 2.5,
                                      .serial_share = 0.27,
                                      .share_cost = 24,
                                      .scanned_rows = 4,
                                      .scan_factor = 0.8,
                                      .block_columns = 16,
                                      .block_arrays = 12,
                                      .block_store_cost = 30,
                                      .trims_long_guards = false,  // Else ptxas spills in a cloud scheme.
                                      .windows = {.kind = window_kind::lanes,
                                                  .cost = 8.3,
                                                  .max_stages = 16,
                                                  .max_bytes = 128,
                                                  .max_halo = 12,
                                                  .traffic = 1.02,
                                                  .free_bytes = 512,
                                                  .crowding = 0.004},
                                      .planes = {.kind = window_kind::planes,
                                                 .cost = 20,
                                                 .max_stages = 24,
                                                 .max_bytes = 96,
                                                 .max_halo = 8,
                                                 .traffic = 1.05,
                                                 .free_bytes = 448,
                                                 .crowding = 0.004,
                                                 .tile_width = warp_lanes,
                                                 .tile_layers = 16}};
    static constexpr int load_ahead = 1;
    static constexpr int tile_cost = 2400;     // Longer straight code outgrows the instruction cache.
    static constexpr int tile_words = 256;     // Of 32 bits, that a register tile loads,
    static constexpr int row_words = 160;      // that a single row of several points loads,
    static constexpr int result_words = 64;    // and that it holds until it stores.
    static constexpr int indirect_work = 400;  // At a point of a mesh, beyond which a thread needs all registers,
    static constexpr int indirect_loads = 50;  // and its loads, beyond which two levels need more than 128.
    static constexpr int paired_loads = 30;    // With no more, and the mesh first, a thread takes two levels at a time.
    static constexpr int shared_bytes = 227 << 10;  // Of a block.
    static constexpr int sliding_cost = 480;
    static constexpr int sliding_bytes = 320;  // That a register tile of several rows rotates.
};

}  // namespace isotach::detail
