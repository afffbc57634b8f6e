// The range of the neighbours of any range of a connectivity's rows, on the host and in logarithmic time.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/mesh_axis.hpp>

#include <climits>
#include <cstdint>

namespace isotach::detail {

/// The least and the greatest of some neighbours.
struct index_hull {
    int least = INT_MAX, greatest = INT_MIN;

    constexpr void extend(index_hull other) {
        least = min_of(least, other.least);
        greatest = max_of(greatest, other.greatest);
    }
    constexpr void extend(int neighbour) {
        if (neighbour != no_neighbour) extend({neighbour, neighbour});
    }
};

/// It refers to memory that its connectivity owns.
struct neighbour_ranges {
    static constexpr index leaf_rows = 16;

    box<1> rows, targets;
    int slots = 0;
    int const* entries = nullptr;       // Slot after slot.
    index_hull const* trees = nullptr;  // For each slot, a binary tree in an array, with its root at 1.

    constexpr index leaves() const { return rows.size(0) / leaf_rows; }

    constexpr int at(index row, int slot) const { return entries[slot * rows.size(0) + (row - rows.lo[0])]; }

    /// Of those of `from` that are rows, through the slots whose bits are set.
    constexpr box<1> reached(box<1> from, std::uint64_t through) const {
        from = from.intersect(rows);
        index_hull all;
        for (int slot = 0; slot < slots && !from.empty(); ++slot)
            if ((through >> slot & 1) != 0) all.extend(in_slot(slot, from.lo[0] - rows.lo[0], from.hi[0] - rows.lo[0]));
        return all.least <= all.greatest ? box<1>{{{all.least}}, {{index{all.greatest} + 1}}} : box<1>{};
    }

private:
    constexpr index_hull in_slot(int slot, index lo, index hi) const {
        int const* const of_slot = entries + slot * rows.size(0);
        index_hull const* const tree = trees + slot * (2 * leaves());
        index_hull all;
        while (lo < hi && lo % leaf_rows != 0) all.extend(of_slot[lo++]);
        while (lo < hi && hi % leaf_rows != 0) all.extend(of_slot[--hi]);
        for (lo = leaves() + lo / leaf_rows, hi = leaves() + hi / leaf_rows; lo < hi; lo /= 2, hi /= 2) {
            if (lo % 2 != 0) all.extend(tree[lo++]);
            if (hi % 2 != 0) all.extend(tree[--hi]);
        }
        return all;
    }
};

}  // namespace isotach::detail
