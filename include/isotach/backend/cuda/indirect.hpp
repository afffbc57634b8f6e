// Kernels that read at neighbours. A thread loads their indices once, and then loops over several levels.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/register_tile.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// The neighbours that a register tile reads, in the order in which it does. Its code is straight, so once all is
/// inlined the places are constants and the entries registers.
struct neighbour_memory {
    static constexpr int capacity = 96;

    int entries[capacity];
    int next = 0;
};

template <int Width, int RowAxis, bool IsFilled>
struct remembering_access : thread_access<Width, RowAxis> {
    neighbour_memory& memory;

    template <class Load>
    [[gnu::always_inline]] constexpr int recall(Load const& load) const {
        int const place = memory.next++;
        if (place >= memory.capacity) return load();
        if constexpr (!IsFilled) memory.entries[place] = load();
        return memory.entries[place];
    }
};

template <class Kernel>
inline constexpr bool has_blocks = [] {
    bool found = false;
    for (int n = 0; n < Kernel::io.computed.count; ++n)
        found |= Kernel::program::graph.body(Kernel::io.computed[n]).has_blocks;
    return found;
}();

/// A thread takes register tiles along `Axis`: adjacent ones if that is the axis of rows, and else ones that lie
/// `share` apart.
template <class Tiled, int Axis, int Resident, class Bound, class Arguments = typename Bound::arguments_type>
struct indirect_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_threads = 128;
    static constexpr int max_threads = Resident, min_blocks = 1;
    static constexpr int rank = Arguments::rank;
    static constexpr int width = Tiled::width;
    /// Pieces and blocks branch, and without levels there is nothing to gain.
    static constexpr bool remembers =
        Tiled::is_exact && !has_blocks<Tiled> && !is_filler<type_at<typename Arguments::domain_type, Axis>>;

    int skew, length;  // The points along x before the domain, and in it.
    int tiles, share;  // Along the axis, and the threads that share them.
    work_grid<rank, Axis == 0 ? 1 : Axis> work_items;
    Bound work;

    indirect_task(Bound const& given, index filling)
        : skew(static_cast<int>(floor_modulo<index>(given.bounds().lo[0], width))),
          length(static_cast<int>(given.bounds().size(0))),
          tiles(ceil_divide(skew + static_cast<int>(given.bounds().size(Axis)), width)),
          share(count_share(given.bounds().volume() / static_cast<double>(given.bounds().size(Axis)), filling)),
          work_items(count_work_items(given.bounds().hi - given.bounds().lo)),
          work(given) {}

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        std::uint32_t const number = thread_number(thread_block);
        if (number >= work_items.count) return;
        auto const work_item = work_items.work_item(number);
        int const each = ceil_divide(tiles, share);
        int const first = Axis == 0 ? work_item[0] : work_item[Axis] * each;
        int const end = Axis == 0 ? tiles : min_of(first + each, tiles);
        if (first >= end) return;
        neighbour_memory memory;
        // Only the neighbours remain of this one.
        if constexpr (remembers) take<false>(work_item, first, memory);
#pragma unroll 1
        for (int n = first; n < end; n += Axis == 0 ? share : 1) take<true>(work_item, n, memory);
    }

private:
    /// A small mesh takes more threads, until `filling` of them fill the GPU. Along axis 0 they come in fours, for the
    /// sake of whole sectors.
    int count_share(double lines, index filling) const {
        constexpr int unit = Axis == 0 ? 4 : 1;
        int threads = ceil_divide(tiles, unit * (Axis == 0 ? gpu::indirect_vectors : gpu::indirect_levels)) * unit;
        while (threads < tiles && lines * threads < static_cast<double>(filling)) threads += unit;
        return min_of(threads, tiles);
    }

    point<rank> count_work_items(point<rank> sizes) const {
        sizes[Axis] = share;
        return sizes;
    }

    template <bool Stores>
    __device__ __forceinline__ void take(offset<rank> const& work_item, int n, neighbour_memory& memory) const {
        using plain = thread_access<width, Tiled::row_axis>;
        using access = std::conditional_t<remembers, remembering_access<width, Tiled::row_axis, Stores>, plain>;
        using one_tile = register_tile<Tiled, Arguments, access>;
        point<rank> at;
        for (int axis = 0; axis < rank; ++axis) at[axis] = work_item[axis];
        int const place = n * width - skew;
        at[Axis] = place;
        auto const thread = [&]() -> access {
            plain const given{1, Axis == 0 ? -place : 0, Axis == 0 ? length - place : 1};
            if constexpr (remembers)
                return {given, memory};
            else
                return given;
        }();
        auto const cursor = work.arguments.at(at);
        typename one_tile::position_type const where(work.guards, work.bounds().lo + at);
        locals<Tiled, one_lane> held;
        scan_state<Tiled, one_lane> none;
        one_tile const own{work.arguments, cursor, thread, where, held, none};
        memory.next = 0;
        own.template perform<true, true>();
        if constexpr (Stores)
            own.store();
        else
            own.read_results();
    }
};

template <class Kernel, class Arguments>
void launch_indirect(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, tile_size tile) {
    constexpr int axis = Kernel::program::graph.mesh_axis == 0 ? Kernel::row_axis : 0;
    using wide = tiled_kernel<Kernel, Arguments::padded && axis == 0 ? 2 : 1, 1>;
    using shaped = std::conditional_t<wide::order.fits, wide, tiled_kernel<Kernel, 1, 1>>;
    // The threads that a multiprocessor must hold, which sets the registers a thread: 255, 168 or 128.
    constexpr bool is_narrow = widest_element<Arguments> < 8 || (axis == 0 && shaped::width == 1);
    constexpr int resident = shaped::order.work() > gpu::indirect_work ? 256 : is_narrow ? 512 : 384;
    using task = indirect_task<shaped, axis, resident, bound_kernel<Kernel, Arguments>>;
    for_each_part(work.bounds(), call.max_points(), [&](box<Arguments::rank> const& part) {
        task const whole(work.on(part), index{2} * call.limits.multiprocessors * resident);
        launcher<task>(call, whole.work_items.count, threads_in_block(call, tile, resident)).run(whole);
    });
}

}  // namespace isotach::detail
