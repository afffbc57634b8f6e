// The fused kernel. A thread computes one block, a few columns by several rows, in registers. On owning fields its
// columns are one aligned vector, and costly stages come from neighbouring lanes by shuffle; a warp's outer lanes then
// only serve the others.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/block.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// How a box is dealt to threads. A cell is a stack of `Stack` blocks, one for each of as many warps, which then share
/// rows in their cache. Each row of cells starts and ends with cells for the halo lanes, if there are any.
template <class Blocked, int Stack, int Rank>
struct block_grid {
    static constexpr int before = -Blocked::order.lanes.lo[0];
    static constexpr int after = Blocked::order.lanes.hi[0];
    static constexpr int useful_lanes = warp_lanes - before - after;

    int skew;  // Columns between the first cell and the domain.
    int length, height;
    cell_grid<Rank, Blocked::row_axis> cells;

    explicit block_grid(box<Rank> const& bounds)
        : skew(static_cast<int>(floor_modulo<index>(bounds.lo[0], Blocked::columns)) + before * Blocked::columns),
          length(static_cast<int>(bounds.size(0))),
          height(static_cast<int>(bounds.size(Blocked::row_axis))),
          cells(count_cells(bounds.hi - bounds.lo)) {}

    index threads() const {
        return ceil_divide<index>(cells.count - before - after, useful_lanes) * warp_lanes * Stack;
    }

private:
    point<Rank> count_cells(point<Rank> sizes) const {
        sizes[0] = ceil_divide(skew + length, Blocked::columns) + after;
        sizes[Blocked::row_axis] = ceil_divide(height, Blocked::rows * Stack);
        return sizes;
    }
};

template <class Blocked, int Stack, int Resident, class Pass, class Arguments = typename Pass::arguments_type>
struct block_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_block = 128;
    static constexpr int most_threads = Resident, least_blocks = 1;
    using grid_type = block_grid<Blocked, Stack, Arguments::rank>;

    grid_type grid;
    Pass work;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        using access = thread_access<Blocked::columns, Blocked::row_axis>;
        constexpr int row_axis = Blocked::row_axis;

        std::uint32_t const warp = thread_number(thread_block) / warp_lanes;
        std::uint32_t const lane = threadIdx.x % warp_lanes;
        std::uint32_t const number = warp / Stack * grid_type::useful_lanes + lane;
        auto cell = grid.cells.cell(lesser(number, grid.cells.count - 1));
        cell[0] = cell[0] * Blocked::columns - grid.skew;
        cell[row_axis] = (cell[row_axis] * Stack + static_cast<int>(warp % Stack)) * Blocked::rows;

        bool stores = number < grid.cells.count && cell[row_axis] < grid.height;
        if constexpr (grid_type::useful_lanes == warp_lanes) {
            if (!stores) return;
        } else {
            // Shuffles need every lane, so an idle one works on rows that exist.
            if (!__any_sync(~0U, stores)) return;
            stores &= lane - grid_type::before < grid_type::useful_lanes;
            cell[row_axis] = lesser(cell[row_axis], grid.height - 1);
        }

        point<Arguments::rank> at;
        for (int axis = 0; axis < Arguments::rank; ++axis) at[axis] = cell[axis];
        access const thread{lesser(Blocked::rows, grid.height - cell[row_axis]), -cell[0],
                            stores ? grid.length - cell[0] : 0};
        carried<Blocked, one_lane> none;
        block<Blocked, Arguments, access>::run(work.arguments, work.arguments.at(at), thread,
                                               {work.fences, work.bounds().lo + at}, none);
    }
};

template <class Blocked, int Stack, int Resident, class Pass>
void launch_blocks(gpu_call const& call, Pass const& work, tile_size tile) {
    constexpr int rank = Pass::arguments_type::rank;
    for_each_part(work.bounds(), call.most_points(), [&](box<rank> const& part) {
        block_grid<Blocked, Stack, rank> const grid(part);
        launcher<block_task<Blocked, Stack, Resident, Pass>>(call, grid.threads(), block_for(call, tile, Resident))
            .run({grid, work.on(part)});
    });
}

}  // namespace isotach::detail
