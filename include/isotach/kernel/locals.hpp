// The values that a block holds, and those that a scan carries from one block to the next. The arrays are only indexed
// by constants once all is inlined, so they become registers.
#pragma once

#include <isotach/kernel/blocked.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <class Value, int Count>
struct local_array {
    Value values[Count];
};

template <class Blocked, class Lanes, int Node>
using node_value = value_for<typename Blocked::program::template element<Node>, Lanes>;

template <class Blocked, int Node>
inline constexpr auto held_bounds = Blocked::order.bounds(Blocked::program::graph.nodes[Node].stage);

template <class Blocked, class Lanes, class Held = std::make_index_sequence<Blocked::held.count>>
struct locals;

template <class Blocked, class Lanes, std::size_t... Held>
struct locals<Blocked, Lanes, std::index_sequence<Held...>>
    : leaf<Held, local_array<node_value<Blocked, Lanes, Blocked::held[Held]>,
                             static_cast<int>(held_bounds<Blocked, Blocked::held[Held]>.volume())>>... {
    template <int Node, int Rank>
    [[gnu::always_inline]] static constexpr int place(offset<Rank> const& at) {
        constexpr auto strides = dense_strides(held_bounds<Blocked, Node>);
        constexpr int first = dot(held_bounds<Blocked, Node>.lo, strides);
        return dot(at, strides) - first;
    }

    template <int Node, int Rank>
    [[gnu::always_inline]] constexpr auto& of(offset<Rank> const& at) {
        return item<Blocked::held.find(Node)>(*this).values[place<Node>(at)];
    }
};

template <class Kernel, class Lanes, class Scans = std::make_index_sequence<Kernel::contents.scans.count>>
struct carried;

template <class Kernel, class Lanes, std::size_t... Scan>
struct carried<Kernel, Lanes, std::index_sequence<Scan...>>
    : leaf<Scan, typename Kernel::program::template result<Kernel::contents.scans[Scan], Lanes>>... {};

}  // namespace isotach::detail
