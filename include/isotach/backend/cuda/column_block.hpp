// The launch of a group in blocks of columns (plan/column_blocks.hpp). All threads share each stencil, and then one for
// each column takes a scan. The values between them stay in shared memory, or in global scratch if columns are too
// long.
#pragma once

#include <isotach/backend/cuda/levels.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/backend/cuda/points.hpp>
#include <isotach/backend/cuda/scan.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

template <int Rank, int Axis, class... Bound>
struct column_block_task {
    static constexpr char const* what = "a scan";
    static constexpr int columns = block_columns(gpu::costs, Axis);
    static constexpr int preferred_threads = 16 * columns;
    static constexpr int max_threads = 512, min_blocks = 1;

    point_grid<Rank> grid;
    warp_scratch scratch;
    bool is_short;  // Whether the scratch is shared memory, and all strides are short.
    tuple<Bound...> passes;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        passes.unpack([&](Bound const&... each) { (take(each, thread_block), ...); });
    }

private:
    template <class Kernel, class Arguments>
    __device__ __forceinline__ void take(bound_kernel<Kernel, Arguments> const& work,
                                         std::uint32_t thread_block) const {
        // A warp's lanes follow the order of memory.
        int const sharing = blockDim.x / columns;
        int const column = Axis == 0 ? threadIdx.x / sharing : threadIdx.x % columns;
        int const level = Axis == 0 ? threadIdx.x % sharing : threadIdx.x / columns;
        int const end = static_cast<int>(work.bounds().size(Axis));
        point<Rank> at;
        if constexpr (Kernel::is_scan) {
            if (find_column(work.bounds(), thread_block, column, at))
                for (at[Axis] += level; at[Axis] < work.bounds().hi[Axis]; at[Axis] += sharing)
                    prefetch(work, at, std::make_integer_sequence<int, Arguments::size - Kernel::target_count>{});
            if (threadIdx.x < columns && find_column(work.bounds(), thread_block, threadIdx.x, at))
                column_scan<Kernel, Arguments>::run(work, at, scratch.of_block(thread_block));
        } else if (level < end && find_column(work.bounds(), thread_block, column, at)) {
            // Two levels' loads would not fit the registers at once, and so would wait in several turns.
            column_levels<tiled_kernel<Kernel, 1, 1, 0, 0>, Axis, 1, Rank> levels{{}, sharing, end, column};
            for (int axis = 0; axis < Rank; ++axis)
                levels.first[axis] = axis == Axis ? level : static_cast<int>(at[axis] - work.bounds().lo[axis]);
            if (is_short)
                levels.take_all(work, warp_scratch::on_chip());
            else
                levels.take_all_singly(work, scratch.of_block(thread_block));
        }
        if constexpr (!Kernel::is_last) __syncthreads();
    }

    /// Sets `at` to the start of a block's column, and returns whether a kernel on `bounds` has that.
    __device__ __forceinline__ bool find_column(box<Rank> const& bounds, std::uint32_t thread_block, int column,
                                                point<Rank>& at) const {
        std::uint32_t const number = thread_block * columns + column;
        at = grid.point_of(number);
        at[Axis] = bounds.lo[Axis];
        return number < grid.count && bounds.contains(at);
    }

    /// All threads ask for what a scan reads from global memory, since its own few could not keep enough in flight.
    template <class Kernel, class Arguments, int... In>
    __device__ __forceinline__ static void prefetch(bound_kernel<Kernel, Arguments> const& work, point<Rank> const& at,
                                                    std::integer_sequence<int, In...>) {
        (prefetch_member<Kernel::target_count + In>(work, at), ...);
    }

    template <int M, class Kernel, class Arguments>
    __device__ __forceinline__ static void prefetch_member(bound_kernel<Kernel, Arguments> const& work,
                                                           point<Rank> const& at) {
        using data = typename Arguments::template member_type<M>;
        if constexpr (std::is_pointer_v<typename data::cursor_type> && has_axis(data::axes, Axis) &&
                      !is_private_member<data>)
            if (work.guards.of[M].template mask_at<only_axis(Rank) - 1>(shortened(at), {}).admits(0))
                asm volatile("prefetch.global.L1 [%0];" ::"l"(
                    item<M>(work.arguments.members).moved_by(at - work.bounds().lo).cursor));
    }
};

template <class First, class... Rest>
void launch_column_blocks(gpu_call const& call, tile_size tile, index private_bytes, First const& first,
                          Rest const&... rest) {
    constexpr int rank = First::arguments_type::rank;
    constexpr int axis = First::kernel_type::block_axis;
    using task = column_block_task<rank, axis, First, Rest...>;
    box<rank> columns = first.bounds();
    (columns.extend(rest.bounds()), ...);
    if (columns.empty()) return;
    auto const levels = static_cast<double>(columns.size(axis));
    columns.hi[axis] = columns.lo[axis] + 1;
    int const given = threads_in_block(call, tile, task::max_threads);
    int const threads = given > 0 ? given : task::preferred_threads;
    int const warps = threads / warp_lanes;
    bool const is_short = (first.has_short_strides() && ... && rest.has_short_strides());

    for_each_part(columns, call.max_points(), [&](box<rank> const& part) {
        point_grid<rank> const grid(part);
        launcher<task> const launch(call, ceil_divide<index>(grid.count, task::columns) * threads, threads,
                                    {ceil_divide<index>(private_bytes, warps), warps});
        auto const global = call.borrow(launch.scratch_bytes());
        launch.run(
            {grid, {global.data(), launch.plan().warp_bytes}, is_short && launch.plan().on_chip, {first, rest...}},
            levels * task::columns / threads);
    });
}

}  // namespace isotach::detail
