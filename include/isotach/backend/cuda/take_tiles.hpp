// One GPU thread's work on a few register tiles. It computes them all before it stores any, so that their loads are in
// flight together and they share what does not differ. Where it pays, their divisions have no branch.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/hasty_lane.hpp>
#include <isotach/kernel/register_tile.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The part of a kernel's arithmetic that is divisions and square roots.
template <class Kernel>
inline constexpr double division_share = [] {
    double divisions = 0;
    double cost = 1;
    for (int n = 0; n < Kernel::io.computed.count; ++n)
        if (int const node = Kernel::io.computed[n]; Kernel::program::graph.is_stage(node))
            divisions += Kernel::program::graph.body(node).divisions, cost += Kernel::program::graph.body(node).cost;
    return divisions * opcode_table[static_cast<int>(opcode::divide)].cost / cost;
}();

/// With fewer, the second copy of the kernel and the longer division lose more than the overlap gains (NVIDIA H200).
template <class Kernel>
inline constexpr bool is_rich_in_divisions = division_share<Kernel> >= 0.3;

template <bool Hasty>
using lane_for = std::conditional_t<Hasty, hasty_lane<true>, one_lane>;

/// Calls `compute(Lanes)`, and after a doubt once more with `one_lane`.
template <class Lanes, class Compute>
__device__ __forceinline__ void with_care_after_doubt(Compute const& compute) {
    if constexpr (!std::is_same_v<Lanes, one_lane>) {
        doubt_flag::lower();
        compute(Lanes{});
        if (!doubt_flag::is_raised()) [[likely]]
            return;
    }
    compute(one_lane{});
}

/// A register tile of a thread. One that is not `due` repeats points that exist, and stores nothing.
template <class Arguments, class Access>
struct placed_tile {
    using access_type = Access;
    typename Arguments::cursor_type cursor;
    point<Arguments::rank> corner;
    Access access;
    bool is_due;
};

template <class Values>
__device__ __forceinline__ void pin_all(Values const& line) {
    for (auto const& each : line.values) pin(each.data);
}

/// `place(n)` gives the tile `n`. After a doubt it stores nothing, and returns false. With `Shuffles`, all lanes of the
/// warp must call it.
template <class Tiled, int Count, bool Shuffles = false, class Arguments, class Guards, class Place>
__device__ __forceinline__ bool take_tiles(Arguments const& arguments, Guards const& guards, Place const& place) {
    using placed = decltype(place(0));
    using lanes = typename placed::access_type::lanes;
    using one_tile = register_tile<Tiled, Arguments, typename placed::access_type>;
    constexpr bool is_hasty = !std::is_same_v<lanes, one_lane>;
    decltype(std::declval<one_tile>().results()) results[Count];
    locals<Tiled, lanes> held;
    scan_state<Tiled, lanes> none;
    if constexpr (is_hasty) doubt_flag::lower();
#pragma unroll
    for (int n = 0; n < Count; ++n) {
        placed const at = place(n);
        typename one_tile::position_type const where(guards, at.corner);
        one_tile const own{arguments, at.cursor, at.access, where, held, none};
        own.template perform<true, true>();
        results[n] = own.results();
    }
    if constexpr (placed::access_type::fetches_ahead)
        for (auto const& all : results) all.unpack([](auto const&... each) { (pin_all(each), ...); });
    if constexpr (is_hasty)
        if (Shuffles ? __any_sync(~0U, doubt_flag::is_raised()) : doubt_flag::is_raised()) return false;
#pragma unroll
    for (int n = 0; n < Count; ++n) {
        placed const at = place(n);
        typename one_tile::position_type const where(guards, at.corner);
        if (at.is_due) one_tile{arguments, at.cursor, at.access, where, held, none}.store(results[n]);
    }
    return true;
}

}  // namespace isotach::detail
