// Asking for the rows that a later block will be the first to load. A processor's own prefetcher starts afresh on
// every page, which is about one row.
#pragma once

#include <isotach/kernel/fused.hpp>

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
template <class Blocked>
inline constexpr bool only_moves = Blocked::order.work() <= 4 * Blocked::rows;

template <class Blocked, int Distance, int Loaded, class Arguments>
[[gnu::always_inline]] inline void prefetch_member(Arguments const& arguments,
                                                   typename Arguments::cursor_type const& cursor) {
    constexpr int m = Blocked::contents.targets.count + Loaded;
    constexpr int node = Blocked::contents.loaded[Loaded];
    using data = typename Arguments::template member_type<m>;
    if constexpr (Blocked::program::graph.nodes[node].kind == node_kind::argument &&
                  !Blocked::contents.gathered.has(node) && std::is_pointer_v<typename data::cursor_type> &&
                  std::is_same_v<typename data::first_stride, unit_stride>) {
        constexpr auto read = Blocked::order.bounds(node);
        auto at = Distance > 0 ? read.hi : read.lo;
        at[0] = 0;
        at[Blocked::row_axis] += Distance > 0 ? Distance - Blocked::rows : Distance - 1;
        for (int row = 0; row < Blocked::rows; ++row) {
            ++at[Blocked::row_axis];
            __builtin_prefetch(arguments.template near<m>(cursor, at), 0,
                               Blocked::is_scan || only_moves<Blocked> ? 3 : usual_locality);
        }
    }
}

/// For the block that lies `Distance` rows away. A Xeon's first-level cache has room for it only in a scan, whose rows
/// are short, and where no row is read twice.
template <class Blocked, int Distance, class Arguments, int... Loaded>
[[gnu::always_inline]] inline void prefetch_ahead([[maybe_unused]] Arguments const& arguments,
                                                  [[maybe_unused]] typename Arguments::cursor_type const& cursor,
                                                  std::integer_sequence<int, Loaded...>) {
    (prefetch_member<Blocked, Distance, Loaded>(arguments, cursor), ...);
}

}  // namespace isotach::detail
