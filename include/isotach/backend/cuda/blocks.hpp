// The fused kernel. A thread computes one block, a few columns by several rows, in registers. On owning fields its
// columns are one aligned vector, and costly stages come from neighbouring lanes by shuffle; a warp's outer lanes then
// only serve the others.
#pragma once

#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/block.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

inline constexpr int warp_lanes = 32;

template <class T, int Count>
struct alignas(Count * sizeof(T)) aligned_columns {
    T column[Count];
};

/// The `Access` of block.hpp.
template <int Columns, int RowAxis>
struct thread_access {
    using lanes = one_lane;
    static constexpr int row_axis = RowAxis;

    int rows;
    int first, last;  // The columns to store.

    constexpr bool is_whole() const { return first <= 0 && last >= Columns; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] constexpr auto load(Member const& data, Cursor const& row, int column) const {
        using element = typename Member::element_type;
        if constexpr (is_vector<Member>) {
            int const start = floor_divide(column, Columns) * Columns;
            auto const all = *reinterpret_cast<aligned_columns<element, Columns> const*>(row + start);
            return widened<element>(all.column[column - start]);
        } else {
            return widened<element>(*(row + index{item<0>(data.strides)} * column));
        }
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] constexpr void store(Member const& data, T* row, Value const* values) const {
        if constexpr (Whole && is_vector<Member>) {
            aligned_columns<T, Columns> all;
            for (int n = 0; n < Columns; ++n) write_element(&all.column[n], values[n]);
            *reinterpret_cast<aligned_columns<T, Columns>*>(row) = all;
        } else {
            for (int n = 0; n < Columns; ++n)
                if (Whole || (first <= n && n < last)) write_element(row + index{item<0>(data.strides)} * n, values[n]);
        }
    }

    template <class T, class Lanes>
    __host__ __device__ __forceinline__ value<T, Lanes> exchange(value<T, Lanes> own, [[maybe_unused]] int lane) const {
#ifdef __CUDA_ARCH__
        if constexpr (std::is_same_v<Lanes, one_lane>)
            own.data = static_cast<T>(lane > 0 ? __shfl_down_sync(~0U, +own.data, lane)
                                               : __shfl_up_sync(~0U, +own.data, -lane));
#endif
        return own;
    }

private:
    template <class Member>
    static constexpr bool is_vector =
        Columns > 1 &&
        std::is_pointer_v<typename Member::cursor_type>&& std::is_same_v<typename Member::first_stride, unit_stride>;
};

/// How a box is dealt to threads. Each row of blocks starts and ends with cells for the halo lanes, if there are any.
template <class Blocked, int Rank>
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

    index threads() const { return ceil_divide<index>(cells.count - before - after, useful_lanes) * warp_lanes; }

private:
    point<Rank> count_cells(point<Rank> sizes) const {
        sizes[0] = ceil_divide(skew + length, Blocked::columns) + after;
        sizes[Blocked::row_axis] = ceil_divide(height, Blocked::rows);
        return sizes;
    }
};

template <class Blocked, int LeastBlocks, class Arguments>
__global__ void __launch_bounds__(threads_per_block, LeastBlocks)
    block_kernel(block_grid<Blocked, Arguments::rank> const grid, __grid_constant__ Arguments const arguments) {
    using grid_type = block_grid<Blocked, Arguments::rank>;
    using access = thread_access<Blocked::columns, Blocked::row_axis>;
    constexpr int row_axis = Blocked::row_axis;

    std::uint32_t number = blockIdx.x * threads_per_block + threadIdx.x;
    bool stores = true;
    if constexpr (grid_type::useful_lanes == warp_lanes) {
        if (number >= grid.cells.count) return;
    } else {
        // Every lane stays for the shuffles.
        std::uint32_t const lane = number % warp_lanes;
        number = number / warp_lanes * grid_type::useful_lanes + lane;
        stores = lane - grid_type::before < grid_type::useful_lanes && number < grid.cells.count;
        number = lesser(number, grid.cells.count - 1);
    }

    auto cell = grid.cells.cell(number);
    cell[0] = cell[0] * Blocked::columns - grid.skew;
    cell[row_axis] *= Blocked::rows;
    point<Arguments::rank> at;
    for (int axis = 0; axis < Arguments::rank; ++axis) at[axis] = cell[axis];

    access const thread{lesser(Blocked::rows, grid.height - cell[row_axis]), -cell[0],
                        stores ? grid.length - cell[0] : 0};
    block<Blocked, Arguments, access>::run(arguments, arguments.at(at), thread);
}

template <class Blocked, int LeastBlocks, class Arguments>
void launch_blocks(Arguments const& arguments, cudaStream_t stream, call_site site) {
    for_each_part(arguments.where.box, most_points_per_launch, [&](box<Arguments::rank> const& part) {
        block_grid<Blocked, Arguments::rank> const grid(part);
        launch(block_kernel<Blocked, LeastBlocks, Arguments>, grid.threads(), stream, site, grid, arguments.on(part));
    });
}

}  // namespace isotach::detail
