// Asking for the rows that a later register tile will be the first to load. A processor's own prefetcher starts afresh
// on every page, which is about one row.
#pragma once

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
        if constexpr (constexpr int layers = Tiled::plan::fusion.layer_axis; layers > 0 && !Tiled::is_scan)
            ++at[layers], at[Tiled::row_axis] = -1;
        for (int row = 0; row < Tiled::rows; ++row) {
            ++at[Tiled::row_axis];
            __builtin_prefetch(arguments.template near<m>(cursor, at), 0,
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
}

}  // namespace isotach::detail
