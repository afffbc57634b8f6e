// The range of the neighbours of any range of a connectivity's rows, on the host and in logarithmic time.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/mesh_axis.hpp>

#include <cstdint>

namespace isotach::detail {

/// The box around one entry of a connectivity.
constexpr box<1, int> box_of_neighbour(int entry) {
    return entry == no_neighbour ? box<1, int>{} : box<1, int>::of({{entry}});
}

/// It refers to memory that its connectivity owns.
struct neighbour_ranges {
    static constexpr index leaf_rows = 16;

    box<1> rows, targets;
    int slots = 0;
    int const* entries = nullptr;        // Slot after slot.
    box<1, int> const* trees = nullptr;  // For each slot, a binary tree in an array, with its root at 1.

    constexpr index leaves() const { return rows.size(0) / leaf_rows; }

    constexpr int at(index row, int slot) const { return entries[slot * rows.size(0) + (row - rows.lo[0])]; }

    /// Of those of `from` that are rows, through the slots whose bits are set.
    constexpr box<1> reached(box<1> from, std::uint64_t through) const {
        from = from.intersect(rows);
        box<1, int> all;
        for (int slot = 0; slot < slots && !from.empty(); ++slot)
            if ((through >> slot & 1) != 0) all.extend(in_slot(slot, from.lo[0] - rows.lo[0], from.hi[0] - rows.lo[0]));
        return {{{all.lo[0]}}, {{all.hi[0]}}};
    }

private:
    constexpr box<1, int> in_slot(int slot, index lo, index hi) const {
        int const* const of_slot = entries + slot * rows.size(0);
        box<1, int> const* const tree = trees + slot * (2 * leaves());
        box<1, int> all;
        while (lo < hi && lo % leaf_rows != 0) all.extend(box_of_neighbour(of_slot[lo++]));
        while (lo < hi && hi % leaf_rows != 0) all.extend(box_of_neighbour(of_slot[--hi]));
        for (lo = leaves() + lo / leaf_rows, hi = leaves() + hi / leaf_rows; lo < hi; lo /= 2, hi /= 2) {
            if (lo % 2 != 0) all.extend(tree[lo++]);
            if (hi % 2 != 0) all.extend(tree[--hi]);
        }
        return all;
    }
};

}  // namespace isotach::detail
