// Running a job on a GPU: the choice of each kernel's register tile shape and register budget.
#pragma once

#include <isotach/backend/cuda/column_block.hpp>
#include <isotach/backend/cuda/indirect.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/backend/cuda/padding.hpp>
#include <isotach/backend/cuda/planes.hpp>
#include <isotach/backend/cuda/scan_group.hpp>
#include <isotach/backend/cuda/strips.hpp>
#include <isotach/backend/cuda/tiles.hpp>
#include <isotach/sid/contiguous.hpp>

#include <type_traits>

namespace isotach::detail {

/// The tallest register tiles, of at most `MaxRows` rows, that fit a thread.
template <class Kernel, int Width, int MaxRows, int Words, int ShareCost>
struct tallest_tiles {
    template <int Rows>
    using with = tiled_kernel<Kernel, Width, Rows, ShareCost, gpu::load_ahead>;
    static constexpr auto const& one = with<1>::order;
    static constexpr auto const& two = with<2>::order;
    static constexpr bool rows_share = two.work() < 2 * one.work();

    static constexpr int count_rows() {
        // Unless rows share work, a thread only needs enough of them to keep 16 bytes a field in flight.
        int rows = rows_share ? MaxRows : min_of(MaxRows, max_of(4 / (Width * Words), 1));
        while (rows > 1 && (one.cost + (rows - 1) * (two.cost - one.cost) > gpu::tile_cost ||
                            Words * (one.loads + (rows - 1) * (two.loads - one.loads)) > gpu::tile_words ||
                            Words * Width * rows * Kernel::target_count > gpu::result_words))
            --rows;
        return rows;
    }
};

template <int Width, int MaxRows, int ShareCost, class Kernel, class Arguments>
void launch_shaped(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    constexpr int words = widest_element<Arguments> / 4;
    using tallest = tallest_tiles<Kernel, Width, MaxRows, words, ShareCost>;
    using shaped = typename tallest::template with<tallest::count_rows()>;
    if constexpr (Width > 1 && words * tallest::one.loads > gpu::row_words) {
        launch_shaped<Width / 2, MaxRows, ShareCost>(call, work, tile);
    } else if constexpr (shaped::order.fits) {
        // Lanes that share a costly stage are bound by arithmetic, and gain nothing from sharing a cache.
        constexpr int stack = tallest::rows_share && shaped::order.lanes.size(0) == 1 ? 2 : 1;
        constexpr int more_results = (Kernel::target_count - 1) * shaped::order.shape.volume();
        // The threads that a multiprocessor must hold, which sets the registers a thread: 168, 128 or 96.
        constexpr int resident = words * (shaped::order.loads + more_results) > 160 ? 384
                                 : Width > 1 || shaped::order.cost > 400            ? 512
                                                                                    : 640;
        launch_tiles<shaped, stack, resident>(call, work, tile);
    } else {
        // The fusion plan guarantees room only for one row that shares nothing.
        launch_shaped<Width, (ShareCost > 0 ? MaxRows : MaxRows / 2), 0>(call, work, tile);
    }
}

/// Slides the tallest register tiles, of at most `Rows` rows, whose windows and loads fit a thread's registers.
template <int Width, int Rows, class Kernel, class Arguments>
void launch_sliding(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    using shaped = tiled_kernel<Kernel, Width, Rows, 0, 0>;
    constexpr auto const& order = shaped::order;
    // The threads that a multiprocessor must hold, which sets the registers a thread: 128, 168 or 255.
    constexpr int words = (order.rotated_bytes + order.cost) / 4;
    constexpr int resident = words <= 128 ? 512 : order.rotated_bytes <= 416 ? 384 : 256;
    if constexpr (Rows > 1 && (!order.fits || !order.carries_all || order.rotated_bytes > gpu::sliding_bytes ||
                               order.cost > gpu::sliding_cost))
        launch_sliding<Width, Rows / 2>(call, work, tile);
    else if constexpr (Width > 2 && resident < 384)
        launch_sliding<Width / 2, Rows>(call, work, tile);
    else
        launch_strips<shaped, resident>(call, work, tile);
}

/// Whether a kernel without windows reads so much along three axes that its loads should pass through planes.
template <class Kernel, class Arguments>
constexpr bool loads_in_planes() {
    if constexpr (Kernel::plan::fusion.layer_axis < 0 || Kernel::slides)
        return false;
    else if constexpr (tiled_kernel<Kernel, 1, 1>::order.loads < 4 * Arguments::arrays)
        return false;
    else
        return plane_kernel<guarded_everywhere<Kernel>, Arguments>::layout.holds_all();
}

template <class Kernel, class Arguments>
void launch_kernel(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    if (work.bounds().empty()) return;
    constexpr int width = vector_bytes / widest_element<Arguments>;
    if constexpr (Kernel::has_planes || loads_in_planes<Kernel, Arguments>())
        launch_planes(call, work, tile);
    else if constexpr (Kernel::slides)
        launch_sliding<width, 4>(call, work, tile);
    else if constexpr (Kernel::is_indirect && Arguments::padded)
        launch_indirect(call, work, tile);
    else if constexpr (Kernel::is_indirect)
        is_contiguous(work.arguments) ? launch_indirect(call, work.with(as_contiguous(work.arguments)), tile)
                                      : launch_indirect(call, work, tile);
    else if constexpr (Arguments::padded)
        launch_shaped<width, 6, gpu::costs.share_cost>(call, work, tile);
    else if (is_contiguous(work.arguments))
        launch_shaped<1, 8, 0>(call, work.with(as_contiguous(work.arguments)), tile);
    else
        launch_shaped<1, 1, 0>(call, work, tile);
}

/// Launches the groups that `kernel_sequence::for_each_group` gives.
struct group_launcher {
    gpu_call const& call;
    tile_size tile;

    template <class First, class... Rest>
    void operator()(index private_bytes, First const& first, Rest const&... rest) const {
        if constexpr (First::kernel_type::block_axis >= 0)
            launch_column_blocks(call, tile, private_bytes, first, rest...);
        else if constexpr (First::kernel_type::is_scan)
            launch_scans(call, tile, private_bytes, first, rest...);
        else
            launch_kernel(call, first, tile);
    }
};

template <class Job>
void run_on_gpu(gpu_call const& call, Job const& work) {
    kernel_sequence<Job, gpu> const kernels(work, work.bounds());
    gpu_temporaries const scratch(call, kernels);
    kernels.for_each_group(work.regions, scratch.data(), group_launcher{call, work.tile});
}

}  // namespace isotach::detail
