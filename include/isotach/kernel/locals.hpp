// The values that a register tile holds, and those that a scan carries from one register tile to the next. The arrays
// are only indexed by constants once all is inlined, so they become registers.
#pragma once

#include <isotach/kernel/tiled_kernel.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <class Value, int Count>
struct local_array {
    Value values[Count];
};

template <class Tiled, class Lanes, int Node>
using node_value = value_for<typename Tiled::program::template element<Node>, Lanes>;

template <class Tiled, int Node>
inline constexpr auto held_bounds = source_at<Tiled, Node>.bounds;

template <class Tiled, class Lanes, class Held = std::make_index_sequence<Tiled::held.count>>
struct locals;

template <class Tiled, class Lanes, std::size_t... Held>
struct locals<Tiled, Lanes, std::index_sequence<Held...>>
    : leaf<Held, local_array<node_value<Tiled, Lanes, Tiled::held[Held]>,
                             static_cast<int>(held_bounds<Tiled, Tiled::held[Held]>.volume())>>... {
    template <int Node, int Rank>
    [[gnu::always_inline]] static constexpr int place(offset<Rank> const& at) {
        constexpr auto strides = dense_strides(held_bounds<Tiled, Node>);
        constexpr int first = dot(held_bounds<Tiled, Node>.lo, strides);
        return dot(at, strides) - first;
    }

    template <int Node, int Rank>
    [[gnu::always_inline]] constexpr auto& of(offset<Rank> const& at) {
        return item<source_at<Tiled, Node>.held>(*this).values[place<Node>(at)];
    }
};

template <class Kernel, class Lanes, class Scans = std::make_index_sequence<Kernel::io.scans.count>>
struct scan_state;

template <class Kernel, class Lanes, std::size_t... Scan>
struct scan_state<Kernel, Lanes, std::index_sequence<Scan...>>
    : leaf<Scan, typename Kernel::program::template result<Kernel::io.scans[Scan], Lanes>>... {};

}  // namespace isotach::detail
