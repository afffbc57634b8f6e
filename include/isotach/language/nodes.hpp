// Lists and sets of a graph's nodes.
#pragma once

#include <cstdint>

namespace isotach::detail {

template <int Capacity>
struct node_list {
    int count = 0;
    int nodes[Capacity]{};

    constexpr void add(int node) { nodes[count++] = node; }
    constexpr int operator[](int n) const { return nodes[n]; }

    /// The place of `node`, or -1.
    constexpr int find(int node) const {
        for (int n = 0; n < count; ++n)
            if (nodes[n] == node) return n;
        return -1;
    }
};

template <int Size>
struct node_set {
    std::uint64_t bits[Size / 64 + 1]{};

    constexpr void insert(int node) { bits[node / 64] |= std::uint64_t{1} << (node % 64); }
    constexpr bool has(int node) const { return (bits[node / 64] >> (node % 64) & 1) != 0; }

    friend constexpr bool operator==(node_set const&, node_set const&) = default;
};

}  // namespace isotach::detail
