// The kernel with windows of planes (plan/planes.hpp). A warp has a few layers of its block's tile. In each phase it
// takes a share of the points round the tile, and then its own. What is loaded arrives in the rings a few steps ahead.
#pragma once

#include <isotach/backend/cuda/plane_grid.hpp>
#include <isotach/backend/cuda/plane_memory.hpp>
#include <isotach/backend/cuda/plane_part.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Tiled>
struct plane_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_threads = Tiled::threads;
    static constexpr int max_threads = Tiled::threads, min_blocks = Tiled::blocks;
    using kernel_type = typename Tiled::kernel_type;
    using arguments_type = typename Tiled::arguments_type;
    using grid_type = plane_grid<Tiled>;

    grid_type grid;
    bound_kernel<kernel_type, arguments_type> work;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        offset<rank> corner = grid.work_items.work_item(thread_block);
        corner[0] *= warp_lanes;
        corner[layer_axis] *= memory_type::block_layers();
        corner[row_axis] *= grid.cut.rows;
        int const height = min_of(grid.cut.rows, grid.height - corner[row_axis]);
        constexpr int first = Tiled::layout.first_step;
        memory_type memory(work.bounds().lo[0]);
#pragma unroll 1
        for (memory.now = first - Tiled::ahead; memory.now < first; ++memory.now) {
            await_copies<Tiled::ahead>();
            memory.start_loads(work, corner, Tiled::ahead);
        }
        constexpr int unrolled = Tiled::layers == 4 ? 3 : 1;  // Which spares moves that rotate the columns.
#pragma unroll unrolled
        for (; memory.now < height; ++memory.now) {
            await_copies<Tiled::ahead - 1>();
            __syncthreads();
            if (memory.now + Tiled::ahead < height) memory.start_loads(work, corner, Tiled::ahead);
            memory.advance();
            take_phases(memory, corner, std::make_integer_sequence<int, phases>{});
        }
    }

private:
    static constexpr int rank = arguments_type::rank;
    static constexpr int row_axis = grid_type::row_axis, layer_axis = grid_type::layer_axis;
    static constexpr auto const& plan = planes_of<kernel_type>;
    static constexpr int phases = plan.phases();
    using memory_type = plane_memory<Tiled>;
    template <int... N>
    using numbers = std::integer_sequence<int, N...>;

    /// In the order of the program.
    template <int Phase>
    static constexpr auto parts_in = [] {
        std::remove_const_t<decltype(plan.parts)> parts;
        for (int n = plan.parts.count - 1; n >= 0; --n)
            if (plan.of[plan.parts[n]].phase == Phase) parts.add(plan.parts[n]);
        return parts;
    }();

    template <int Phase, int N>
    using part = plane_part<Tiled, parts_in<Phase>[N]>;

    template <int Phase, int N>
    static constexpr int number_of = plan.parts.find(parts_in<Phase>[N]);

    template <int Phase>
    static constexpr int first_step = [] {
        int earliest = 0;
        for (int n = 0; n < parts_in<Phase>.count; ++n)
            earliest = min_of(earliest, plan.first_step(parts_in<Phase>[n]));
        return earliest;
    }();

    template <int Phase, int N>
    __device__ __forceinline__ int rim_end() const {
        if constexpr (N < 0)
            return 0;
        else
            return grid.rim_ends[number_of<Phase, N>];
    }

    /// Returns whether the turn is that part's.
    template <int Phase, int N>
    __device__ __forceinline__ bool take_rim(plane_site<Tiled> const& own, int turn) const {
        if constexpr (part<Phase, N>::has_rim)
            if (turn < rim_end<Phase, N>()) {
                part<Phase, N>::take_rim(own, turn - rim_end<Phase, N - 1>());
                return true;
            }
        return false;
    }

    template <int... Phase>
    __device__ __forceinline__ void take_phases(memory_type& memory, offset<rank> const& corner,
                                                numbers<Phase...>) const {
        (take_phase<Phase>(memory, corner, std::make_integer_sequence<int, parts_in<Phase>.count>{}), ...);
    }

    template <int Phase, int... N>
    __device__ __forceinline__ void take_phase(memory_type& memory, offset<rank> const& corner, numbers<N...>) const {
        if (memory.now < first_step<Phase>) return;
        if constexpr (Phase > 0) __syncthreads();
        plane_site<Tiled> const own{work, memory, corner, memory.own_x(), memory.own_layer()};
        if constexpr ((part<Phase, N>::has_rim || ...)) {
#pragma unroll 1
            for (int turn = own.layer / Tiled::layers * warp_lanes + own.x; turn < rim_end<Phase, sizeof...(N) - 1>();
                 turn += blockDim.x) [[maybe_unused]]
                bool const is_taken = (take_rim<Phase, N>(own, turn) || ...);
        }
        (part<Phase, N>::take(own), ...);
    }
};

template <class Kernel, class Arguments>
void launch_planes(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    using shaped = plane_kernel<guarded_everywhere<Kernel>, Arguments>;
    // Tiles can make a narrow box many times as wide.
    for_each_part(work.bounds(), call.max_points() / 4, [&](box<Arguments::rank> const& part) {
        plane_grid<shaped> const grid(part, call.limits, threads_in_block(call, tile, shaped::threads), tile.rows);
        int const threads = grid.cut.warps * warp_lanes;
        int const bytes = grid.shared_bytes(grid.cut.warps);
        launcher<plane_task<shaped>> const launch(call, index{grid.work_items.count} * threads, threads,
                                                  {ceil_divide(bytes, grid.cut.warps)});
        if (bytes > 0 && !launch.plan().on_chip)
            refuse(call.site,
                   "this GPU lacks the %d bytes of shared memory for a kernel's windows; hint isotach::stored<>",
                   bytes);
        launch.run({grid, with_guards_everywhere(work.on(part))}, grid.cut.rows * shaped::layers);
    });
}

}  // namespace isotach::detail
