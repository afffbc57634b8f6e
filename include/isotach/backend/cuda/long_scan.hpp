// One GPU thread's way through a long scan, whose arithmetic needs the registers. It keeps no cursor: each level works
// out its addresses afresh, from the kernel's parameters. All of a level's loads come first. A level is computed with
// hasty divisions, and once more, before anything is stored, if one of them was in doubt.
#pragma once

#include <isotach/backend/cuda/hasty_lane.hpp>
#include <isotach/backend/cuda/scan.hpp>
#include <isotach/language/piecewise.hpp>
#include <isotach/sid/shared_offsets.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// With `IsAlone` in its launch, a thread that has no column has ended. The others then keep in step, so that they
/// fetch each instruction once.
template <class Kernel, class Arguments, bool IsAlone>
class long_scan {
    static constexpr int axis = Kernel::row_axis;
    static constexpr int rank = Arguments::rank;
    using shaped = tiled_kernel<Kernel, 1, 1, 0, 0>;
    using work_type = bound_kernel<Kernel, Arguments>;
    using offsets = shared_offsets<only_axis(0) | only_axis(axis), Arguments>;
    using scans = std::make_integer_sequence<int, Kernel::io.scans.count>;
    /// The levels that a warp takes with care after a doubt, so that a scheme with doubts on all loses little.
    static constexpr int wary_levels = 8;

public:
    static bool can_share(work_type const& work) { return offsets::suit(work.arguments); }

    /// `is_shared` says that its arrays share their offsets.
    __device__ __forceinline__ static void run(work_type const& work, point<rank> at, std::byte* memory,
                                               bool is_shared) {
        at[axis] = work.bounds().lo[axis];
        if (!work.bounds().contains(at)) return;
        if (Kernel::direction < 0) at[axis] = work.bounds().hi[axis] - 1;
        int const count = static_cast<int>(work.bounds().size(axis));
        short_point<rank> by = shortened(at - work.bounds().lo);

        scan_state<shaped, one_lane> states{};
        unguarded_range<shaped, Arguments> const clear(work.arguments.at(at - work.bounds().lo), {work.guards, at});
        int wary_until = 0;
#pragma unroll 1
        for (int done = 0; done < count; ++done, by[axis] += static_cast<std::uint32_t>(Kernel::direction)) {
            int const level = done * Kernel::direction;
            if constexpr (IsAlone) __syncthreads();
            if (done >= wary_until && clear.to_load(level) && clear.to_finish(level)) {
                scan_state<shaped, hasty_lane<false>> trial;
                assign(trial, states, scans{});
                locals<shaped, hasty_lane<false>> held;
                doubt_flag::lower();
                if (is_shared) [[likely]]
                    take<load, false, true>(work, by, memory, held, trial);
                else
                    take<load, false>(work, by, memory, held, trial);
                take<compute, false>(work, by, memory, held, trial);
                if (!__any_sync(__activemask(), doubt_flag::is_raised())) {
                    if (is_shared) [[likely]]
                        take<store, false, true>(work, by, memory, held, trial);
                    else
                        take<store, false>(work, by, memory, held, trial);
                    assign(states, trial, scans{});
                    continue;
                }
                wary_until = done + wary_levels;
            }
            locals<shaped, one_lane> held;
            take<load, true>(work, by, memory, held, states);
            take<compute, true>(work, by, memory, held, states);
            take<store, true>(work, by, memory, held, states);
        }
    }

private:
    enum phase : std::uint8_t { load, compute, store };

    template <class To, class From, int... N>
    __device__ __forceinline__ static void assign(To& to, From const& from, std::integer_sequence<int, N...>) {
        ((item<N>(to) = converted<std::remove_reference_t<decltype(item<N>(to))>>(item<N>(from))), ...);
    }

    template <phase Phase, bool Tested, bool IsShared = false, class Lanes, class Held, class Scans>
    __device__ __forceinline__ static void take(work_type const& work, short_point<rank> const& by, std::byte* memory,
                                                locals<shaped, Lanes, Held>& held,
                                                scan_state<shaped, Lanes, Scans>& states) {
        using access = thread_access<1, axis, Lanes>;
        point<rank> const from_corner = afresh(by);
        auto cursor = IsShared ? offsets::at(work.arguments, from_corner) : work.arguments.at(from_corner);
        place_privates(work.arguments, cursor, memory, from_corner[axis]);
        access const thread{1, 0, 1};
        tile_position<rank, Kernel::guard_count> const place(work.guards, work.bounds().lo + from_corner);
        register_tile<shaped, Arguments, access, Tested> const tile{work.arguments, cursor, thread,
                                                                    place,          held,   states};
        if constexpr (Phase == store)
            tile.store();
        else
            tile.template perform<Phase == load, Phase == compute>();
    }

    /// Hides the indices from the compiler, which would otherwise keep every member's address from level to level.
    __device__ __forceinline__ static point<rank> afresh(short_point<rank> const& by) {
        point<rank> wide;
#pragma unroll
        for (int n = 0; n < rank; ++n) {
            std::uint32_t own = by[n];
            asm volatile("" : "+r"(own));
            wide[n] = own;
        }
        return wide;
    }
};

}  // namespace isotach::detail
