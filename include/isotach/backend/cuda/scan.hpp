// One GPU thread's way through a kernel that scans. It takes a block of levels at a time, loads the next block before
// it computes this one, and has the L2 cache fetch those after that: few threads fit a multiprocessor, so each must
// keep many bytes in flight.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/kernel/block.hpp>
#include <isotach/kernel/clearance.hpp>
#include <isotach/plan/regions.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Measured on an NVIDIA H200.
struct scan_limits {
    static constexpr int most_levels = most_scanned_rows;
    static constexpr int block_words = 56;  // Of 32 bits, that a block loads from global memory.
    static constexpr int block_cost = 1400;
    static constexpr int blocks_ahead = 2;  // Between a prefetch and its load.
};

template <class Kernel, class Arguments, int Levels = scan_limits::most_levels>
constexpr int levels_in_block() {
    constexpr auto const& order = blocked<Kernel, 1, Levels, 0, 0>::order;
    constexpr int words = widest_element<Arguments> / 4;
    int on_chip = 0;
    for (int n = 0; n < Kernel::contents.loaded.count; ++n)
        on_chip += Kernel::plan::launches.is_private[Kernel::contents.loaded[n]] ? Levels : 0;
    if constexpr (Levels > 1)
        if (!order.fits || order.cost > scan_limits::block_cost || words * order.loads > 2 * scan_limits::block_words ||
            words * (order.loads - on_chip) > scan_limits::block_words)
            return levels_in_block<Kernel, Arguments, Levels / 2>();
    return Levels;
}

template <class Kernel, class Arguments, class Members = std::make_integer_sequence<int, Arguments::size>>
class column_scan;

template <class Kernel, class Arguments, int... M>
class column_scan<Kernel, Arguments, std::integer_sequence<int, M...>> {
    static constexpr int axis = Kernel::row_axis;
    static constexpr int direction = Kernel::direction;
    static constexpr int levels = levels_in_block<Kernel, Arguments>();
    static constexpr int ahead = scan_limits::blocks_ahead;
    using shaped = blocked<Kernel, 1, levels, 0, 0>;
    using access = thread_access<1, axis>;
    using one_block = block<shaped, Arguments, access>;
    using cursor_type = typename Arguments::cursor_type;
    using dimension = mp::mp_at_c<typename Arguments::domain_type, axis>;

public:
    /// `memory` holds the private temporaries of this thread's warp.
    __device__ __forceinline__ static void run(pass<Kernel, Arguments> const& work, point<Arguments::rank> at,
                                               std::byte* memory) {
        at[axis] = work.bounds().lo[axis];
        if (!work.bounds().contains(at)) return;
        if (direction < 0) at[axis] = work.bounds().hi[axis] - levels;
        int const count = static_cast<int>(work.bounds().size(axis));
        point<Arguments::rank> const from_corner = at - work.bounds().lo;
        auto cursor = work.arguments.at(from_corner);
        (place_private(item<M>(work.arguments.members), item<M>(cursor.each), memory, from_corner[axis]), ...);

        access const thread{levels, 0, 1};
        typename one_block::placing_type place(work.fences, at);
        carried<shaped, one_lane> states{};
        locals<shaped, one_lane> loaded{};
        clearance<shaped, Arguments> const clear(cursor, place);
        for (int blocks = 1; blocks < ahead; ++blocks) prefetch(work.arguments, cursor, clear, 0, blocks);
        // The first round only loads, and the last only computes.
#pragma unroll 1
        for (int done = 0; done < count + levels; done += levels) {
            auto held = loaded;
            one_block const next{work.arguments, cursor, thread, place, loaded, states};
            if (clear.to_load(done * direction))
                next.untested().template perform<true, false>();
            else if (done < count)
                next.template perform<true, false>();
            prefetch(work.arguments, cursor, clear, done, ahead);

            auto const behind = moved_by(work.arguments, cursor, -1);
            auto behind_place = place;
            behind_place.corner[axis] -= static_cast<std::uint32_t>(levels * direction);
            one_block const current{work.arguments, behind, thread, behind_place, held, states};
            if (done > 0 && clear.to_finish((done - levels) * direction))
                finish(current.untested());
            else if (done > 0)
                finish(current);
            cursor = moved_by(work.arguments, cursor, 1);
            place.corner[axis] += static_cast<std::uint32_t>(levels * direction);
        }
    }

private:
    template <class Member, class Cursor>
    __device__ __forceinline__ static void place_private(Member const&, Cursor&, std::byte*, index) {}

    template <class T, class... Strides>
    __device__ __forceinline__ static void place_private(private_member<T, Strides...> const& data, T*& cursor,
                                                         std::byte* memory, index level) {
        cursor = reinterpret_cast<T*>(memory + data.start) + threadIdx.x % warp_lanes + level * (Strides::value + ...);
    }

    __device__ __forceinline__ static cursor_type moved_by(Arguments const& arguments, cursor_type const& from,
                                                           int blocks) {
        return from + arguments.stride(dimension{}) * (blocks * levels * direction);
    }

    template <class Block>
    __device__ __forceinline__ static void finish(Block const& current) {
        current.template perform<false, true>();
        current.store();
    }

    /// Asks for the block that lies `blocks` after the one at `from`. A prefetch outside an allocation is very slow.
    __device__ __forceinline__ static void prefetch(Arguments const& arguments, cursor_type const& from,
                                                    clearance<shaped, Arguments> const& clear, int done, int blocks) {
        if (!clear.to_load((done + blocks * levels) * direction)) return;
        cursor_type const cursor = moved_by(arguments, from, blocks);
        (prefetch_member<M>(arguments, cursor), ...);
    }

    template <int N>
    __device__ __forceinline__ static void prefetch_member(Arguments const& arguments, cursor_type const& cursor) {
        using data = typename Arguments::template member_type<N>;
        if constexpr (clearance<shaped, Arguments>::template has_load_steps<N> &&
                      std::is_pointer_v<typename data::cursor_type> &&
                      std::is_same_v<typename data::template stride_type<axis>, index>) {
            constexpr auto first = clearance<shaped, Arguments>::template points<N>().lo;
            auto at = arguments.template near<N>(cursor, first);
            index const stride = item<axis>(item<N>(arguments.members).strides);
#pragma unroll
            for (int level = 0; level < levels; ++level, at += stride)
                asm volatile("prefetch.global.L2 [%0];" ::"l"(at));
        }
    }
};

}  // namespace isotach::detail
