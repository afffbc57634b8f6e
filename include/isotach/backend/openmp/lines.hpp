// One thread's loops over a kernel that has many guards, or reads at neighbours on many levels. It takes the box in
// lines of register tiles. The middle of a line needs no guards, and on a mesh, where a line is a column, it loads the
// neighbours' indices and weights once.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/blocks.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/backend/openmp/unguarded.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/register_tile.hpp>
#include <isotach/kernel/steady.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The axis of the levels if a mesh kernel goes column by column, and else -1. Where that is across the order of
/// memory, the arrays that it reads at the point itself have to prefetch for the others. It does not pay if there are
/// none, if they are most of the work (AMD Zen 3), or if gathers are fast (Intel Xeon). In blocks, a column's levels
/// are near each other anyway.
template <class Kernel, class Arguments>
inline constexpr int column_axis = []<int... M>(std::integer_sequence<int, M...>) {
    constexpr auto const& graph = Kernel::program::graph;
    constexpr int axis = graph.mesh_axis == 0 ? Kernel::row_axis : 0;
    if (!Kernel::is_indirect || Kernel::is_scan || is_filler<type_at<typename Arguments::domain_type, axis>>) return -1;
    constexpr axis_set both = only_axis(axis) | only_axis(graph.mesh_axis);
    int direct = 0, gathered = 0, m = 0;
    for (axis_set const axes : {Arguments::template member_type<M>::axes...}) {
        auto const& node = graph.nodes[Kernel::io.node_of(m)];
        if (m++ < Kernel::target_count || !node.is_array() || (axes & both) != both) continue;
        direct += Kernel::io.direct.has(node.stage) ? 1 : 0;
        gathered += Kernel::io.read_indirectly.has(node.stage) ? 1 : 0;
    }
    constexpr bool in_blocks = any_holds<is_in_block<typename Arguments::template member_type<M>>...>;
    constexpr bool gathers_fast = has_fast_indirect_loads<packed<typename Kernel::program::main_real>>;
    return axis == 0 || in_blocks || (!gathers_fast && direct > 0 && direct <= 3 * gathered) ? axis : -1;
}(std::make_integer_sequence<int, Arguments::size>{});

template <class Lanes, class Kernel, class Arguments>
class line_sweep {
    using shaped = tiled_kernel<Kernel, 1, 1>;
    using bound_type = bound_kernel<Kernel, Arguments>;
    using guarded_access = pack_access<Lanes, Kernel::row_axis, false, gains_by_splicing<shaped, Lanes>>;
    using loaded = std::make_integer_sequence<int, Kernel::io.loaded.count>;
    using point_type = point<Arguments::rank>;
    static constexpr bool remembers = column_axis<Kernel, Arguments> >= 0;
    static constexpr int axis = max_of(column_axis<Kernel, Arguments>, 0);  // Of the lines.
    static constexpr index width = Lanes::width, step = axis == 0 ? width : 1;
    static constexpr int words = 2048;

public:
    [[gnu::noinline, gnu::flatten]] static void run(bound_type const& given, bool stream) {
        bound_type const work = given;
        auto const clear = unguarded_corners<shaped>(given, width);
        box<Arguments::rank> const size{{}, work.bounds().hi - work.bounds().lo};
        index const length = size.hi[0];
        point_type row;
        do {
            index const first = -guarded_access::skew(item<0>(work.arguments.at(row).each));
            for (index x = first; x < (axis == 0 ? first + 1 : length); x += width) {
                point_type at = row;
                at[0] = x;
                index from = at[axis];
                index to = from + ceil_divide(size.hi[axis] - from, step) * step;
                if constexpr (Kernel::guarded_axes.any) {
                    index const end = to;
                    auto const is_clear = [&](index along) { return clear.contains(corner_of(at, along, length)); };
                    while (from < to && !is_clear(from)) from += step;
                    while (from < to && !is_clear(to - step)) to -= step;
                    if (from > at[axis]) take_guarded(given, at, at[axis], from, stream);
                    if (from < to) take_unguarded(work, at, from, to, stream);
                    if (to < end) take_guarded(given, at, to, end, stream);
                } else {
                    take_unguarded(work, at, from, to, stream);
                }
            }
        } while (advance_in(size, row, 1, axis));
    }

private:
    [[gnu::always_inline]] static point_type corner_of(point_type at, index along, index length) {
        at[axis] = along;
        at[0] = guarded_access::template start_of<Arguments>(at[0], length);
        return at;
    }

    /// Calls `visit(cursor, access, position)` for the register tiles of the line through `at`.
    template <class Visit>
    ISOTACH_DETAIL_PIECE static void for_each(bound_type const& work, point_type const& at, index from, index to,
                                              bool stream, Visit const& visit) {
        index const length = work.bounds().size(0);
        point_type start = corner_of(at, 0, length);
        start[axis] = 0;
        auto const line = work.arguments.at(start);
        for (index along = from; along < to; along += step) {
            point_type const corner = corner_of(at, along, length);
            visit(line + work.arguments.stride(type_at<typename Arguments::domain_type, axis>{}) * corner[axis],
                  guarded_access{1, length, axis == 0 ? along : at[0], corner[0], stream},
                  tile_position(work.guards, work.bounds().lo + corner));
        }
    }

    template <class Access>
    ISOTACH_DETAIL_PIECE static void take(Arguments const& arguments, auto const& cursor, Access const& pack,
                                          auto const& place) {
        if constexpr (axis == 0)
            prefetch_ahead<shaped, 1>(arguments, cursor, loaded{});
        else
            prefetch_beside<shaped>(arguments, cursor, pack.x + points_ahead >= pack.length,
                                    std::make_integer_sequence<int, Arguments::size>{});
        scan_state<shaped, Lanes> none;
        register_tile<shaped, Arguments, Access>::run(arguments, cursor, pack, place, none);
    }

    [[gnu::noinline, gnu::flatten]] static void take_guarded(bound_type const& work, point_type at, index from,
                                                             index to, bool stream) {
        for_each(work, at, from, to, stream, [&](auto const& cursor, guarded_access const& pack, auto const& place) {
            take(work.arguments, cursor, pack, place);
        });
    }

    ISOTACH_DETAIL_PIECE static void take_unguarded(bound_type const& work, point_type const& at, index from, index to,
                                                    bool stream) {
        if constexpr (remembers) {
            steady_memory<words> kept;
            auto const take_levels = [&](auto is_filled, index lo, index hi) {
                for_each(work, at, lo, hi, stream, [&](auto const& cursor, auto const& pack, auto const& place) {
                    steady_cursor<words> next{kept};
                    using access = remembering<unguarded<guarded_access>, words, axis, decltype(is_filled)::value>;
                    take(work.arguments, cursor, access{{{pack}}, next}, place);
                });
            };
            // The first register tile is not dry, as a GPU's is: g++ 12 crashes on AVX-512's masked additions whose
            // results nothing uses.
            take_levels(std::false_type{}, from, from + step);
            take_levels(std::true_type{}, from + step, to);
        } else {
            for_each(work, at, from, to, stream, [&](auto const& cursor, auto const& pack, auto const& place) {
                take(work.arguments, cursor, unguarded<guarded_access>{pack}, place);
            });
        }
    }
};

}  // namespace isotach::detail
