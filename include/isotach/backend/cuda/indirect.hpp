// Kernels that read at neighbours. A thread loads their indices and weights once, and takes several levels at a time.
#pragma once

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/levels.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/core/type_at.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// A kernel with no more loads at a point has little to keep from level to level, and is faster in short threads
/// (NVIDIA H200).
inline constexpr int few_loads = 28;

/// `share` threads have a column's levels, which lie along `Axis`. Each takes `Count` register tiles at a time. If that
/// is axis 0 the threads' tiles alternate, and otherwise each thread has a run of adjacent levels.
template <class Tiled, int Axis, int Count, int Resident, class Bound, class Arguments = typename Bound::arguments_type>
struct indirect_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_threads = 128;
    static constexpr int max_threads = Resident, min_blocks = 1;
    static constexpr int rank = Arguments::rank;
    static constexpr int in_tile = Tiled::width * Tiled::rows;

    /// For which a thread keeps its indices and weights. One with few arrays and many loads gains more from short
    /// runs, whose neighbours the L2 cache still has (NVIDIA H200).
    static constexpr int rounds = Axis == 0             ? (Tiled::order.loads <= few_loads * in_tile ? 2 : 5)
                                  : Count * in_tile > 1 ? 40
                                                        : 20;

    int skew, length;  // The levels before the domain, and in it.
    int each, share;   // The levels of a thread, and the threads of a column.
    bool is_short;
    work_grid<rank, Axis == 0 ? 1 : Axis> work_items;
    Bound work;

    /// A small mesh takes more threads, until `filling` of them fill the GPU.
    indirect_task(Bound const& given, index filling)
        : skew(static_cast<int>(floor_modulo<index>(given.bounds().lo[0], Tiled::width))),
          length(static_cast<int>(given.bounds().size(Axis))),
          each(count_each(given.bounds().volume() / static_cast<double>(filling))),
          share(count_share()),
          is_short(given.has_short_strides()),
          work_items(count_work_items(given.bounds().hi - given.bounds().lo)),
          work(given) {}

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        std::uint32_t const number = thread_number(thread_block);
        if (number >= work_items.count) return;
        column_levels<Tiled, Axis, Count, rank> levels{work_items.work_item(number), (Axis == 0 ? share : 1) * in_tile,
                                                       length};
        int& level = levels.first[Axis];
        level = Axis == 0 ? level * in_tile - skew : level * each;
        if constexpr (Axis != 0) levels.end = min_of(level + each, length);
        is_short ? levels.take_all(work) : levels.take_all_singly(work);
    }

private:
    int count_each(double filling) const {
        double const most = min_of(filling, 1.0 * rounds * Count * in_tile);
        int const runs = ceil_divide(skew + length, max_of(static_cast<int>(most), 1));
        return ceil_divide(ceil_divide(skew + length, runs), Count * in_tile) * Count * in_tile;
    }

    /// Along axis 0 threads come in fours, for the sake of whole sectors.
    int count_share() const {
        int const threads = ceil_divide(skew + length, each);
        return Axis == 0 ? min_of(ceil_divide(threads, 4) * 4, ceil_divide(skew + length, in_tile)) : threads;
    }

    point<rank> count_work_items(point<rank> sizes) const {
        sizes[Axis] = share;
        return sizes;
    }
};

/// A kernel with few arrays takes one register tile of one or two levels at a time. One with many takes two of one
/// level, whose addresses it works out afresh.
template <class Kernel, class Arguments>
void launch_indirect(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    constexpr int axis = Kernel::program::graph.mesh_axis == 0 ? Kernel::row_axis : 0;
    constexpr bool has_levels = !is_filler<type_at<typename Arguments::domain_type, axis>>;
    constexpr bool has_many = has_levels && Arguments::arrays_along(axis) > max_kept_addresses;
    using single = tiled_kernel<Kernel, 1, 1>;
    constexpr int levels = has_levels && !has_many && (axis == 0 || single::order.loads <= gpu::paired_loads) ? 2 : 1;
    using large = tiled_kernel<Kernel, Arguments::padded && axis == 0 ? levels : 1, axis == 0 ? 1 : levels>;
    constexpr bool is_heavy = levels_at_a_time<single> == 1;
    using shaped = std::conditional_t<large::order.fits && !is_heavy, large, single>;
    // The threads that a multiprocessor must hold, which sets the registers a thread: 255, 168 or 128.
    constexpr bool is_wide =
        widest_element<Arguments> == 8 && (has_many ? single::order.loads > gpu::indirect_loads : shaped::width > 1);
    constexpr int resident = is_heavy ? 256 : is_wide ? 384 : 512;
    using task =
        indirect_task<shaped, axis, has_many ? levels_at_a_time<single> : 1, resident, bound_kernel<Kernel, Arguments>>;
    for_each_part(work.bounds(), call.max_points(), [&](box<Arguments::rank> const& part) {
        task const whole(work.on(part), index{2} * call.limits.multiprocessors * resident);
        launcher<task>(call, whole.work_items.count, threads_in_block(call, tile, resident)).run(whole);
    });
}

}  // namespace isotach::detail
