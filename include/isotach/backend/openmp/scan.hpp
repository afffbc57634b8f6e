// One thread's loops over a kernel that scans. Each level of a strip of columns is a loop over packs, so that lanes
// hold different columns and no pack waits for the one before it.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/backend/openmp/unguarded.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/register_tile.hpp>

#include <utility>

namespace isotach::detail {

/// Levels between a prefetch and its use (Intel Xeon).
inline constexpr int levels_ahead = 1;

template <class Tiled, class Lanes, bool Strided, class Kernel, class Arguments>
[[gnu::noinline, gnu::flatten]] void scan_strips(bound_kernel<Kernel, Arguments> const work, bool stream) {
    using access = pack_access<Lanes, Tiled::row_axis, Strided, false, Tiled::row_axis == 0 && Tiled::order.loads <= 8>;
    using loaded = std::make_integer_sequence<int, Tiled::io.loaded.count>;
    using lane_dimension = type_at<typename Arguments::domain_type, access::lane_axis>;
    constexpr scan_order scanning = Kernel::io.scanning;
    constexpr index width = Lanes::width;
    // Strided columns each walk their own cache lines, which must last from one level to the next.
    constexpr index packs = Strided ? 16 / min_of<index>(width, 8) : 1024 / width;
    Arguments const& arguments = work.arguments;
    box<Arguments::rank> outer{{}, work.bounds().hi - work.bounds().lo};
    index const levels = std::exchange(outer.hi[scanning.axis], 1);
    index const length = std::exchange(outer.hi[access::lane_axis], 1);

    constexpr bool has_two_ways = !Strided && has_many_guards<Kernel>;
    box<Arguments::rank> clear;
    if constexpr (has_two_ways) clear = unguarded_corners<Tiled>(work, width);

    scan_state<Tiled, Lanes> states[packs];
    point<Arguments::rank> corner;
    do {
        for (index strip = -access::skew(item<0>(arguments.at(corner).each)); strip < length; strip += packs * width) {
            index const end = min_of(strip + packs * width, length);
            for (index n = 0; strip + n * width < end; ++n) states[n] = {};
            for (index level = 0; level < levels; ++level) {
                point<Arguments::rank> at = corner;
                at[scanning.axis] = scanning.direction > 0 ? level : levels - 1 - level;
                auto const row = arguments.at(at);
                auto const take = [&]<class Access>(std::type_identity<Access>) {
                    auto* state = states;
                    for (index x = strip; x < end; x += width) {
                        index const start = at[access::lane_axis] = access::template start_of<Arguments>(x, length);
                        auto const cursor = row + arguments.stride(lane_dimension{}) * start;
                        if constexpr (!Strided)
                            prefetch_ahead<Tiled, levels_ahead * Kernel::direction>(arguments, cursor, loaded{});
                        register_tile<Tiled, Arguments, Access>::run(arguments, cursor,
                                                                     Access{access{1, length, x, start, stream}},
                                                                     {work.guards, work.bounds().lo + at}, *state++);
                    }
                };
                auto const is_clear = [&](index x) {
                    at[0] = access::template start_of<Arguments>(x, length);
                    return clear.contains(at);
                };
                if constexpr (has_two_ways)
                    if (is_clear(strip) && is_clear(strip + (end - strip - 1) / width * width)) {
                        take(std::type_identity<unguarded<access>>{});
                        continue;
                    }
                take(std::type_identity<access>{});
            }
        }
    } while (advance_in(outer, corner, 0));
}

}  // namespace isotach::detail
