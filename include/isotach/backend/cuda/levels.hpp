// One GPU thread's work on several levels of one column, in a kernel without scans. What is the same on all levels,
// such as a neighbour's index or its weight, is loaded once (kernel/steady.hpp).
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/backend/cuda/private_memory.hpp>
#include <isotach/backend/cuda/take_tiles.hpp>
#include <isotach/kernel/steady.hpp>
#include <isotach/sid/short_strides.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace isotach::detail {

inline constexpr int steady_words = 256;

/// Where a column is contiguous, its later levels are fetched with the first. Vectors take enough at a time.
template <class Tiled, class OneLane, int Axis>
using column_access = thread_access<Tiled::width, Tiled::row_axis, OneLane, Axis == 0 && Tiled::width == 1>;

template <class Tiled, class OneLane, int Axis, bool IsFilled>
using remembering_access = remembering<column_access<Tiled, OneLane, Axis>, steady_words, Axis, IsFilled>;

/// With more arrays that have levels, a thread has no registers to keep their addresses from level to level (NVIDIA
/// H200).
inline constexpr int max_kept_addresses = 6;

/// Of a kernel that has many arrays.
template <class Tiled>
inline constexpr int levels_at_a_time = Tiled::order.work() > gpu::indirect_work ? 1 : 2;

/// A thread's register tiles in one column: `Count` that lie `step` apart along `Axis`, from `first` on and before
/// `end`. All count from the kernel's corner. A block's threads have a `column` of its `memory` (column_block.hpp).
template <class Tiled, int Axis, int Count, int Rank>
struct column_levels {
    offset<Rank> first;
    int step, end;
    int column = 0;
    std::byte* memory = nullptr;

    /// Takes those, and all later ones. The arguments must have short strides.
    template <class Bound>
    __device__ __forceinline__ void take_all(Bound const& work, std::byte* of_block = nullptr) {
        memory = of_block;
        steady_memory<steady_words> kept;
        load_steady(work, kept);
#pragma unroll 1
        do take_together(work, kept);
        while ((first[Axis] += Count * step) < end);
    }

    /// The same with any strides.
    template <class Bound>
    __device__ __forceinline__ void take_all_singly(Bound const& work, std::byte* of_block = nullptr) {
        for (memory = of_block; first[Axis] < end; first[Axis] += Count * step) take_singly(*this, work);
    }

private:
    static constexpr bool remembers =
        Tiled::is_indirect && !is_filler<type_at<typename Tiled::program::domain_type, Axis>>;

    /// Nothing else remains of this register tile.
    template <class Bound>
    __device__ __forceinline__ void load_steady([[maybe_unused]] Bound const& work,
                                                [[maybe_unused]] steady_memory<steady_words>& kept) const {
        if constexpr (remembers) {
            auto const arguments = with_short_strides(work.arguments);
            using access = remembering_access<Tiled, one_lane, Axis, false>;
            steady_cursor<steady_words> next{kept};
            auto const at = place<access, true, false>(arguments, 0, next);
            using one_tile = register_tile<Tiled, std::remove_const_t<decltype(arguments)>, access>;
            typename one_tile::position_type const where(work.guards, at.corner);
            locals<Tiled, one_lane> held;
            scan_state<Tiled, one_lane> none;
            one_tile const dry{arguments, at.cursor, at.access, where, held, none};
            dry.template perform<true, true>();
            dry.results();
        }
    }

    template <class Bound>
    __device__ __forceinline__ void take_together(Bound const& work, steady_memory<steady_words>& kept) const {
        // Loads cannot move across the branch of a division. In float, the two points of a vector lose by this.
        constexpr bool overlaps = Count > 1 || Tiled::block_axis >= 0 ||
                                  (Tiled::width > 1 && widest_element<typename Bound::arguments_type> == 8);
        using lanes = lane_for<(overlaps && division_share<Tiled> > 0)>;
        using access = std::conditional_t<remembers, remembering_access<Tiled, lanes, Axis, true>,
                                          column_access<Tiled, lanes, Axis>>;
        auto const arguments = with_short_strides(work.arguments);
        steady_cursor<steady_words> next{kept};
        constexpr bool afresh = Bound::arguments_type::arrays_along(Axis) > max_kept_addresses;
        auto const nth = [&](int n) {
            next.next = 0;
            if constexpr (remembers)
                return place<access, true, afresh>(arguments, n, next);
            else
                return place<access, true, afresh>(arguments, n);
        };
        if (!take_tiles<Tiled, Count>(arguments, work.guards, nth)) take_singly(*this, work);
    }

    /// Out of line, so that the usual way keeps the registers.
    template <class Bound>
    __device__ __noinline__ static void take_singly(column_levels const own, Bound const& work) {
#pragma unroll 1
        for (int n = 0; n < Count && own.is_due(n); ++n)
            take_tiles<Tiled, 1>(work.arguments, work.guards, [&](int) {
                return own.template place<thread_access<Tiled::width, Tiled::row_axis>, false, false>(work.arguments,
                                                                                                      n);
            });
    }

    static constexpr int axes = Rank - (Tiled::program::graph.mesh_axis >= 0 ? 1 : 0);  // That of slots has one point.

    __device__ __forceinline__ bool is_due(int n) const { return n == 0 || first[Axis] + n * step < end; }

    /// With `Afresh`, the compiler cannot see that the column stays the same, and keeps no address for the next level.
    template <bool Afresh, class Arguments, int... M>
    __device__ __forceinline__ typename Arguments::cursor_type cursor_at(Arguments const& arguments,
                                                                         offset<Rank> const& by,
                                                                         std::integer_sequence<int, M...>) const {
        offset<Rank> hidden = by;
#pragma unroll
        for (int axis = 0; axis < axes && Afresh; ++axis)
            if (axis != Axis) asm("" : "+r"(hidden.along[axis]) : "r"(first[Axis]));
        return {{cursor_nearby(item<M>(arguments.members),
                               has_axis(Arguments::template member_type<M>::axes, Axis) ? hidden : by)...}};
    }

    template <class Access, bool IsShort, bool Afresh, class Arguments>
    __device__ __forceinline__ placed_tile<Arguments, Access> place(Arguments const& arguments, int n,
                                                                    auto&... kept) const {
        int const level = first[Axis] + (is_due(n) ? n * step : 0);
        offset<Rank> by;
        point<Rank> at;
        for (int axis = 0; axis < axes || axis <= Axis; ++axis)
            at[axis] = by[axis] = axis == Axis ? level : first[axis];
        auto cursor = IsShort ? cursor_at<Afresh>(arguments, by, std::make_integer_sequence<int, Arguments::size>{})
                              : arguments.at(at);
        place_privates(arguments, cursor, memory, level, column);
        thread_access<Tiled::width, Tiled::row_axis, typename Access::lanes, Access::fetches_ahead> const thread{
            Tiled::rows > 1 ? min_of(Tiled::rows, end - level) : 1, Tiled::width > 1 ? -level : 0,
            Tiled::width > 1 ? end - level : 1};
        return {cursor, arguments.where.box.lo + at, Access{thread, kept...}, is_due(n)};
    }
};

}  // namespace isotach::detail
