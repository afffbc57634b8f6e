// Asking for the rows that a later register tile will be the first to load. A processor's own prefetcher starts afresh
// on every page, which is about one row.
#pragma once

#include <isotach/backend/openmp/blocks.hpp>
#include <isotach/kernel/kernel_sequence.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The first-level cache on AMD, which alone has SSE4a (Zen 5), and else the second (Intel Xeon).
#ifdef __SSE4A__
inline constexpr int usual_locality = 3;
#else
inline constexpr int usual_locality = 2;
#endif

/// With more outputs, streaming a short kernel's stores is slower than not (Intel Xeon). They are prefetched instead.
inline constexpr int max_streamed_targets = 4;

/// Whether a kernel has next to no arithmetic, and reads only a point or two.
template <class Tiled>
inline constexpr bool only_moves = Tiled::order.work() <= 4 * Tiled::rows;

template <class Tiled, int Distance, int Loaded, class Arguments>
[[gnu::always_inline]] inline void prefetch_member(Arguments const& arguments,
                                                   typename Arguments::cursor_type const& cursor) {
    constexpr int m = Tiled::io.targets.count + Loaded;
    constexpr int node = Tiled::io.loaded[Loaded];
    using data = typename Arguments::template member_type<m>;
    if constexpr (Tiled::program::graph.nodes[node].kind == node_kind::argument &&
                  !Tiled::io.read_indirectly.has(node) && std::is_pointer_v<typename data::cursor_type> &&
                  std::is_same_v<typename data::first_stride, unit_stride> && has_axis(data::axes, Tiled::row_axis)) {
        constexpr auto read = Tiled::order.bounds(node);
        auto at = Distance > 0 ? read.last() : read.lo;
        at[0] = 0;
        at[Tiled::row_axis] += Distance > 0 ? Distance - Tiled::rows : Distance - 1;
        // A tile has few rows then, and it is the next layer that is new.
        constexpr int layer_axis = Tiled::is_scan ? -1 : Tiled::plan::fusion.layer_axis;
        if constexpr (layer_axis > 0 && Tiled::layers == 1) ++at[layer_axis], at[Tiled::row_axis] = -1;
        for (int line = 0; line < Tiled::rows * Tiled::layers; ++line) {
            auto by = at;
            by[Tiled::row_axis] += 1 + line % Tiled::rows;
            by[max_of(layer_axis, 0)] -= line / Tiled::rows;
            __builtin_prefetch(arguments.template near<m>(cursor, by), 0,
                               Tiled::is_scan || only_moves<Tiled> ? 3 : usual_locality);
        }
    }
}

/// For the register tile that lies `Distance` rows away. A Xeon's first-level cache has room for it only in a scan,
/// whose rows are short, and where no row is read twice.
template <class Tiled, int Distance, class Arguments, int... Loaded>
[[gnu::always_inline]] inline void prefetch_ahead([[maybe_unused]] Arguments const& arguments,
                                                  [[maybe_unused]] typename Arguments::cursor_type const& cursor,
                                                  std::integer_sequence<int, Loaded...>) {
    [[maybe_unused]] int const in_order[] = {0, (prefetch_member<Tiled, Distance, Loaded>(arguments, cursor), 0)...};
    if constexpr (Tiled::is_last && Tiled::target_count > max_streamed_targets && Tiled::rows == 1) {
        offset<Arguments::rank> by;
        by[Tiled::row_axis] = Distance;
        [&]<int... M>(std::integer_sequence<int, M...>) {
            (__builtin_prefetch(arguments.template near<M>(cursor, by), 1), ...);
        }(std::make_integer_sequence<int, Tiled::target_count>{});
    }
}

/// Between a prefetch along x and its use, in a loop along the levels (AMD Zen 3).
inline constexpr int points_ahead = 16;

template <class Tiled, int M, class Member, class Cursor>
[[gnu::always_inline]] inline void prefetch_member_beside([[maybe_unused]] Member const& data,
                                                          [[maybe_unused]] Cursor const& here,
                                                          [[maybe_unused]] bool leaves_row) {
    constexpr auto node = node_at<typename Tiled::program::program_graph_type, member_at<Tiled, M>.node>;
    if constexpr (std::is_pointer_v<Cursor> && has_axis(Member::axes, 0) && has_axis(Member::axes, Tiled::row_axis) &&
                  Tiled::io.direct.has(node.stage)) {
        index distance = points_ahead;
        if constexpr (is_in_block<Member>) distance += leaves_row ? data.blocks.gap : 0;
        __builtin_prefetch(here + distance, 0, 2);
    }
}

/// For the same level of a later column. If that `leaves_row`, it lies in an array's next block.
template <class Tiled, class Arguments, int... M>
[[gnu::always_inline]] inline void prefetch_beside(Arguments const& arguments,
                                                   typename Arguments::cursor_type const& cursor, bool leaves_row,
                                                   std::integer_sequence<int, M...>) {
    [[maybe_unused]] int const in_order[] = {
        (prefetch_member_beside<Tiled, M>(item<M>(arguments.members), item<M>(cursor.each), leaves_row), 0)...};
}

}  // namespace isotach::detail
