// One GPU thread's way through a kernel that scans. It takes a register tile of levels at a time, loads the next
// register tile before it computes this one, and has the L2 cache fetch those after that: few threads fit a
// multiprocessor, so each must keep many bytes in flight.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/private_memory.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/register_tile.hpp>
#include <isotach/kernel/unguarded_range.hpp>
#include <isotach/plan/regions.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Measured on an NVIDIA H200.
struct scan_limits {
    static constexpr int max_levels = max_scanned_rows;
    static constexpr int levels_in_block = 2;  // Where other threads need the registers.
    static constexpr int tile_words = 56;      // Of 32 bits, that a register tile loads from global memory.
    static constexpr int tile_cost = 1400;
    static constexpr int tiles_ahead = 2;  // Between a prefetch and its load.
};

template <class Kernel, class Arguments, int Levels = scan_limits::max_levels>
constexpr int levels_in_tile() {
    constexpr auto const& order = tiled_kernel<Kernel, 1, Levels, 0, 0>::order;
    constexpr int words = widest_element<Arguments> / 4;
    int on_chip = 0;
    for (int n = 0; n < Kernel::io.loaded.count; ++n)
        on_chip += Kernel::plan::launches.is_private[Kernel::io.loaded[n]] ? Levels : 0;
    if constexpr (Levels > 1)
        if (!order.fits || order.cost > scan_limits::tile_cost || words * order.loads > 2 * scan_limits::tile_words ||
            words * (order.loads - on_chip) > scan_limits::tile_words)
            return levels_in_tile<Kernel, Arguments, Levels / 2>();
    return Levels;
}

template <class Kernel, class Arguments, class Members = std::make_integer_sequence<int, Arguments::size>>
class column_scan;

template <class Kernel, class Arguments, int... M>
class column_scan<Kernel, Arguments, std::integer_sequence<int, M...>> {
    static constexpr int axis = Kernel::row_axis;
    static constexpr int direction = Kernel::direction;
    static constexpr int most_levels = Kernel::block_axis < 0 ? scan_limits::max_levels : scan_limits::levels_in_block;
    static constexpr int levels = levels_in_tile<Kernel, Arguments, most_levels>();
    static constexpr int ahead = scan_limits::tiles_ahead;
    using shaped = tiled_kernel<Kernel, 1, levels, 0, 0>;
    using access = thread_access<1, axis>;
    using one_tile = register_tile<shaped, Arguments, access>;
    using cursor_type = typename Arguments::cursor_type;
    using dimension = type_at<typename Arguments::domain_type, axis>;

public:
    __device__ __forceinline__ static void run(bound_kernel<Kernel, Arguments> const& work, point<Arguments::rank> at,
                                               std::byte* memory) {
        at[axis] = work.bounds().lo[axis];
        if (!work.bounds().contains(at)) return;
        if (direction < 0) at[axis] = work.bounds().hi[axis] - levels;
        int const count = static_cast<int>(work.bounds().size(axis));
        point<Arguments::rank> const from_corner = at - work.bounds().lo;
        auto cursor = work.arguments.at(from_corner);
        place_privates(work.arguments, cursor, memory, from_corner[axis]);

        access const thread{levels, 0, 1};
        typename one_tile::position_type place(work.guards, at);
        scan_state<shaped, one_lane> states{};
        locals<shaped, one_lane> loaded{};
        unguarded_range<shaped, Arguments> const clear(cursor, place);
        for (int tiles = 1; tiles < ahead; ++tiles) prefetch(work.arguments, cursor, clear, 0, tiles);
        // The first round only loads, and the last only computes.
#pragma unroll 1
        for (int done = 0; done < count + levels; done += levels) {
            auto held = loaded;
            one_tile const next{work.arguments, cursor, thread, place, loaded, states};
            if (clear.to_load(done * direction))
                next.untested().template perform<true, false>();
            else if (done < count)
                next.template perform<true, false>();
            prefetch(work.arguments, cursor, clear, done, ahead);

            auto const behind = moved_by(work.arguments, cursor, -1);
            auto behind_place = place;
            behind_place.corner[axis] -= static_cast<std::uint32_t>(levels * direction);
            one_tile const current{work.arguments, behind, thread, behind_place, held, states};
            if (done > 0 && clear.to_finish((done - levels) * direction))
                finish(current.untested());
            else if (done > 0)
                finish(current);
            cursor = moved_by(work.arguments, cursor, 1);
            place.corner[axis] += static_cast<std::uint32_t>(levels * direction);
        }
    }

private:
    __device__ __forceinline__ static cursor_type moved_by(Arguments const& arguments, cursor_type const& from,
                                                           int tiles) {
        return from + arguments.stride(dimension{}) * (tiles * levels * direction);
    }

    template <class Tile>
    __device__ __forceinline__ static void finish(Tile const& current) {
        current.template perform<false, true>();
        current.store();
    }

    /// Asks for the register tile that lies `tiles` after the one at `from`. A prefetch outside an allocation is very
    /// slow.
    __device__ __forceinline__ static void prefetch(Arguments const& arguments, cursor_type const& from,
                                                    unguarded_range<shaped, Arguments> const& clear, int done,
                                                    int tiles) {
        if (!clear.to_load((done + tiles * levels) * direction)) return;
        cursor_type const cursor = moved_by(arguments, from, tiles);
        (prefetch_member<M>(arguments, cursor), ...);
    }

    template <int N>
    __device__ __forceinline__ static void prefetch_member(Arguments const& arguments, cursor_type const& cursor) {
        using data = typename Arguments::template member_type<N>;
        if constexpr (unguarded_range<shaped, Arguments>::template has_load_steps<N> &&
                      std::is_pointer_v<typename data::cursor_type> &&
                      std::is_same_v<typename data::template stride_type<axis>, index>) {
            constexpr auto first = unguarded_range<shaped, Arguments>::template points<N>().lo;
            auto at = arguments.template near<N>(cursor, first);
            index const stride = item<axis>(item<N>(arguments.members).strides);
#pragma unroll
            for (int level = 0; level < levels; ++level, at += stride)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
        }
    }
};

}  // namespace isotach::detail
