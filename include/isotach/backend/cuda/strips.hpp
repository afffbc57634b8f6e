// The kernel with windows. A thread slides its block along a strip of rows, and keeps the last rows of each windowed
// stage and of what it loads in registers. Neighbouring columns come by shuffle, so a warp's outer lanes only serve the
// others.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/block.hpp>

#include <cmath>
#include <cstdint>

namespace isotach::detail {

/// How a box is dealt to threads. A cell is one thread's strip; each row of cells starts and ends with the halo lanes'.
template <class Blocked, int Rank>
struct strip_grid {
    static constexpr int axis = Blocked::row_axis;
    static constexpr int before = -Blocked::order.lanes.lo[0];
    static constexpr int after = Blocked::order.lanes.hi[0];
    static constexpr int useful_lanes = warp_lanes - before - after;
    static constexpr int warm_up = Blocked::order.warm_up;

    int skew;  // Columns between the first cell and the domain.
    int length, height, strip_height;
    cell_grid<Rank, axis> cells;

    /// `resident_warps` run at a time. `given_rows` is 0 for the library's choice.
    strip_grid(box<Rank> const& bounds, int resident_warps, int given_rows)
        : skew(static_cast<int>(floor_modulo<index>(bounds.lo[0], Blocked::columns)) + before * Blocked::columns),
          length(static_cast<int>(bounds.size(0))),
          height(static_cast<int>(bounds.size(axis))),
          strip_height(given_rows > 0 ? lesser(given_rows, height) : best_height(bounds, resident_warps)),
          cells(count_cells(bounds.hi - bounds.lo)) {}

    index threads() const { return ceil_divide<index>(cells.count - before - after, useful_lanes) * warp_lanes; }

private:
    /// Each strip repeats its warm-up, which costs most where arithmetic is the limit. But short strips share more in
    /// the L2 cache, and the last ones leave the GPU half empty for as long as one takes (NVIDIA H100).
    int best_height(box<Rank> const& bounds, int resident_warps) const {
        constexpr double point_cost = 1.0 * Blocked::order.cost / Blocked::order.shape.volume();
        constexpr double tallest = greater((warm_up + 2) * (0.4 + point_cost / 16), 12.0);
        double const rows_a_warp = bounds.volume() / (Blocked::columns * useful_lanes * resident_warps);
        int const wanted = static_cast<int>(lesser(std::sqrt(2 * (warm_up + 2) * rows_a_warp), tallest)) + 1;
        int const even = ceil_divide(height, ceil_divide(height, wanted));
        return lesser(ceil_divide(even + warm_up, Blocked::rows) * Blocked::rows - warm_up, height);
    }

    point<Rank> count_cells(point<Rank> sizes) const {
        sizes[0] = ceil_divide(skew + length, Blocked::columns) + after;
        sizes[axis] = ceil_divide(height, strip_height);
        return sizes;
    }
};

template <class Blocked, int Resident, class Pass, class Arguments = typename Pass::arguments_type>
struct strip_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_block = 128;
    static constexpr int most_threads = Resident, least_blocks = 1;
    using grid_type = strip_grid<Blocked, Arguments::rank>;

    grid_type grid;
    Pass work;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        using access = thread_access<Blocked::columns, Blocked::row_axis>;
        using one_block = block<Blocked, Arguments, access>;
        using dimension = mp::mp_at_c<typename Arguments::domain_type, Blocked::row_axis>;
        constexpr int axis = Blocked::row_axis;
        constexpr int rows = Blocked::rows;
        constexpr int unrolled = Blocked::order.cost <= 256 ? 2 : 1;  // Which spares the moves that carry rows.
        constexpr int computes_from = -grid_type::warm_up;
        constexpr int start =
            computes_from - rows * ceil_divide(greater(Blocked::order.load_warm_up + computes_from, 0), rows);

        std::uint32_t const lane = threadIdx.x % warp_lanes;
        std::uint32_t const number = thread_number(thread_block) / warp_lanes * grid_type::useful_lanes + lane;
        if (number - lane >= grid.cells.count) return;
        auto cell = grid.cells.cell(lesser(number, grid.cells.count - 1));
        cell[0] = cell[0] * Blocked::columns - grid.skew;
        cell[axis] *= grid.strip_height;
        bool const stores = number < grid.cells.count && lane - grid_type::before < grid_type::useful_lanes &&
                            cell[0] > -Blocked::columns && cell[0] < grid.length;

        point<Arguments::rank> at;
        for (int n = 0; n < Arguments::rank; ++n) at[n] = cell[n];
        at[axis] += start;
        auto cursor = work.arguments.at(at);
        typename one_block::placing_type place{{work.fences, work.bounds().lo + at},
                                               cell[0],
                                               grid.length,
                                               start,
                                               lesser(grid.strip_height, grid.height - cell[axis])};
        access const thread{rows, -cell[0], grid.length - cell[0]};
        locals<Blocked, one_lane> held{};
        carried<Blocked, one_lane> none;
        // Shuffles need every lane, so all go as far as the tallest strip.
#pragma unroll unrolled
        for (; place.row < grid.strip_height; place.row += rows) {
            one_block const current{work.arguments, cursor, thread, place, held, none};
            current.template perform<true, false>();
            if (place.row >= computes_from) {
                current.template perform<false, true>();
                if (stores) current.store();
            }
            cursor = cursor + work.arguments.stride(dimension{}) * rows;
            if constexpr (Blocked::fence_count > 0) place.corner[axis] += rows;
        }
    }
};

template <class Blocked, int Resident, class Pass>
void launch_strips(gpu_call const& call, Pass const& work, tile_size tile) {
    constexpr int rank = Pass::arguments_type::rank;
    int const resident_warps = call.limits.multiprocessors * (Resident / warp_lanes);
    // Halo lanes can make a narrow box many times as wide, and a thread's number must still have 31 bits.
    for_each_part(work.bounds(), call.most_points() / 4, [&](box<rank> const& part) {
        strip_grid<Blocked, rank> const grid(part, resident_warps, tile.rows);
        launcher<strip_task<Blocked, Resident, Pass>>(call, grid.threads(), block_for(call, tile, Resident))
            .run({grid, work.on(part)}, grid.strip_height);
    });
}

}  // namespace isotach::detail
