// Kernels that read at neighbours. A thread loads their indices once, and then loops over several levels.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/kernel/block.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// The neighbours that a block reads, in the order in which it does. Its code is straight, so once all is inlined the
/// places are constants and the entries registers.
struct neighbour_memory {
    static constexpr int capacity = 96;

    int entries[capacity];
    int next = 0;
};

template <int Columns, int RowAxis, bool IsFilled>
struct remembering_access : thread_access<Columns, RowAxis> {
    neighbour_memory& memory;

    template <class Load>
    [[gnu::always_inline]] constexpr int recall(Load const& load) const {
        int const place = memory.next++;
        if (place >= memory.capacity) return load();
        if constexpr (!IsFilled) memory.entries[place] = load();
        return memory.entries[place];
    }
};

/// A thread takes blocks along `Axis`: adjacent ones if that is the axis of rows, and else ones that lie `share` apart.
template <class Blocked, int Axis, int Resident, class Pass, class Arguments = typename Pass::arguments_type>
struct gathering_task {
    static constexpr char const* what = "a stencil";
    static constexpr int preferred_block = 128;
    static constexpr int most_threads = Resident, least_blocks = 1;
    static constexpr int rank = Arguments::rank;
    static constexpr int columns = Blocked::columns;
    /// Pieces branch, and without levels there is nothing to gain.
    static constexpr bool remembers =
        Blocked::is_exact && !is_filler<mp::mp_at_c<typename Arguments::domain_type, Axis>>;

    int skew, length;   // The columns before the domain, and in it.
    int blocks, share;  // Along the axis, and the threads that share them.
    cell_grid<rank, Axis == 0 ? 1 : Axis> cells;
    Pass work;

    gathering_task(Pass const& given, index filling)
        : skew(static_cast<int>(floor_modulo<index>(given.bounds().lo[0], columns))),
          length(static_cast<int>(given.bounds().size(0))),
          blocks(ceil_divide(skew + static_cast<int>(given.bounds().size(Axis)), columns)),
          share(count_share(given.bounds().volume() / static_cast<double>(given.bounds().size(Axis)), filling)),
          cells(count_cells(given.bounds().hi - given.bounds().lo)),
          work(given) {}

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        std::uint32_t const number = thread_number(thread_block);
        if (number >= cells.count) return;
        auto const cell = cells.cell(number);
        int const each = ceil_divide(blocks, share);
        int const first = Axis == 0 ? cell[0] : cell[Axis] * each;
        int const end = Axis == 0 ? blocks : lesser(first + each, blocks);
        if (first >= end) return;
        neighbour_memory memory;
        // Only the neighbours remain of this one.
        if constexpr (remembers) take<false>(cell, first, memory);
#pragma unroll 1
        for (int n = first; n < end; n += Axis == 0 ? share : 1) take<true>(cell, n, memory);
    }

private:
    /// A small mesh takes more threads, until `filling` of them fill the GPU. Along axis 0 they come in fours, for the
    /// sake of whole sectors.
    int count_share(double lines, index filling) const {
        constexpr int unit = Axis == 0 ? 4 : 1;
        int threads = ceil_divide(blocks, unit * (Axis == 0 ? gpu::gathering_vectors : gpu::gathering_levels)) * unit;
        while (threads < blocks && lines * threads < static_cast<double>(filling)) threads += unit;
        return lesser(threads, blocks);
    }

    point<rank> count_cells(point<rank> sizes) const {
        sizes[Axis] = share;
        return sizes;
    }

    template <bool Stores>
    __device__ __forceinline__ void take(offset<rank> const& cell, int n, neighbour_memory& memory) const {
        using plain = thread_access<columns, Blocked::row_axis>;
        using access = std::conditional_t<remembers, remembering_access<columns, Blocked::row_axis, Stores>, plain>;
        using one_block = block<Blocked, Arguments, access>;
        point<rank> at;
        for (int axis = 0; axis < rank; ++axis) at[axis] = cell[axis];
        int const place = n * columns - skew;
        at[Axis] = place;
        auto const thread = [&]() -> access {
            plain const given{1, Axis == 0 ? -place : 0, Axis == 0 ? length - place : 1};
            if constexpr (remembers)
                return {given, memory};
            else
                return given;
        }();
        auto const cursor = work.arguments.at(at);
        typename one_block::placing_type const where(work.fences, work.bounds().lo + at);
        locals<Blocked, one_lane> held;
        carried<Blocked, one_lane> none;
        one_block const own{work.arguments, cursor, thread, where, held, none};
        memory.next = 0;
        own.template perform<true, true>();
        if constexpr (Stores)
            own.store();
        else
            own.read_results();
    }
};

template <class Kernel, class Arguments>
void launch_gathering(gpu_call const& call, pass<Kernel, Arguments> const& work, tile_size tile) {
    constexpr int axis = Kernel::program::graph.mesh_axis == 0 ? Kernel::row_axis : 0;
    using wide = blocked<Kernel, Arguments::roomy && axis == 0 ? 2 : 1, 1>;
    using shaped = std::conditional_t<wide::order.fits, wide, blocked<Kernel, 1, 1>>;
    // The threads that a multiprocessor must hold, which sets the registers a thread: 255, 168 or 128.
    constexpr bool is_narrow = widest_element<Arguments> < 8 || (axis == 0 && shaped::columns == 1);
    constexpr int resident = shaped::order.work() > gpu::gathering_work ? 256 : is_narrow ? 512 : 384;
    using task = gathering_task<shaped, axis, resident, pass<Kernel, Arguments>>;
    for_each_part(work.bounds(), call.most_points(), [&](box<Arguments::rank> const& part) {
        task const whole(work.on(part), index{2} * call.limits.multiprocessors * resident);
        launcher<task>(call, whole.cells.count, block_for(call, tile, resident)).run(whole);
    });
}

}  // namespace isotach::detail
