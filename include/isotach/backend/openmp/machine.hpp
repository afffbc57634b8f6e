// What the planner and the tiling know of a CPU.
#pragma once

#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

/// Fitted to perftests/plans on Intel Xeons (AVX-512).
struct cpu {
    static constexpr cost_model costs{
        .columns = 1,
        .rows = 4,
        .store_cost = 36,
        .kernel_limit = 2400,
        .byte_cost = 3,
        .read_cost = 1.5,
        .serial_share = 0.6,
        .windows = {.cost = 4, .most_stages = 12, .most_bytes = 768, .most_halo = 32, .traffic = 1.15}};
    static constexpr double tile_bytes = 1 << 20;  // Of temporaries.
    static constexpr double most_waste = 1.4;      // Of tiles, over kernels that run one by one.
    static constexpr index least_columns = 128;

    /// Outputs are streamed once a run's arguments outgrow the caches that its threads can count on.
    static constexpr double cache_bytes(int threads) { return (32 + 2.0 * threads) * (1 << 20); }
};

}  // namespace isotach::detail
