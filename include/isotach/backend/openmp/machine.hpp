// What the planner and the tiling know of a CPU.
#pragma once

#include <isotach/plan/cost_model.hpp>

namespace isotach::detail {

/// Measured on AMD Zen 3 (AVX2) and an Intel Xeon (AVX-512).
struct cpu {
    static constexpr cost_model costs{.columns = 1, .rows = 4, .store_cost = 30, .kernel_limit = 2000};
    static constexpr double tile_bytes = 256 << 10;  // Of temporaries: half of the smallest L2 cache.
    static constexpr double most_redundancy = 1.5;
    static constexpr index least_columns = 128;

    /// Outputs are streamed once a run's arguments outgrow the caches that its threads can count on.
    static constexpr double cache_bytes(int threads) { return (32 + 2.0 * threads) * (1 << 20); }
};

}  // namespace isotach::detail
