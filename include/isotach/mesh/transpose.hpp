// The entries of a connectivity's transpose (core/transposed.hpp), by a counting sort on the host.
#pragma once

#include <isotach/core/transposed.hpp>
#include <isotach/mesh/host_table.hpp>

#include <cstddef>
#include <vector>

namespace isotach::detail {

template <int Width>
struct transposed_entries {
    box<1> links;
    std::vector<int> of_targets, of_links;  // Slot after slot.
    int degree = 0;                         // The most links that a target has.

    transposed_entries(neighbour_ranges const& table, call_site site) {
        index const targets = table.targets.size(0);
        std::vector<index> starts(static_cast<std::size_t>(targets + 1));
        for_each_link(table, [&](index target, int, int) { ++starts[target + 1]; });
        for (index target = 0; target < targets; ++target) starts[target + 1] += starts[target];
        index const count = starts.back();
        if (count > largest_mesh_index)
            refuse(site, "an adjoint takes connectivities with at most 10^9 neighbours in all; found %lld",
                   static_cast<long long>(count));
        // Near the targets, since the indices of a run span a limited range.
        index const lo = min_of(table.targets.lo[0], largest_mesh_index - count);
        links = {{{lo}}, {{lo + count}}};

        using slots = target_slots<Width>;
        of_targets.assign(static_cast<std::size_t>(targets * slots::count), no_neighbour);
        of_links.assign(static_cast<std::size_t>(count * link_slots::count), no_neighbour);
        std::vector<int> degrees(static_cast<std::size_t>(targets));
        for_each_link(table, [&](index target, int row, int slot) {
            int const before = degrees[target]++;
            index const link = starts[target] + before;
            auto const own = [&](int n) -> int& { return of_targets[n * targets + target]; };
            of_links[link_slots::row * count + link] = row;
            of_links[link_slots::slot * count + link] = slot;
            own(slots::last_link) = static_cast<int>(lo + link);
            (before == 0 ? own(slots::first_link) : of_links[link_slots::next * count + link - 1]) =
                own(slots::last_link);
            if (before < Width) own(slots::row(before)) = row, own(slots::slot(before)) = slot;
            degree = max_of(degree, before + 1);
        });
    }

private:
    /// Calls `visit(the target counted from 0, row, slot)`.
    static void for_each_link(neighbour_ranges const& table, auto const& visit) {
        for (index row = table.rows.lo[0]; row < table.rows.hi[0]; ++row)
            for (int slot = 0; slot < table.slots; ++slot)
                if (int const target = table.at(row, slot); target != no_neighbour)
                    visit(target - table.targets.lo[0], static_cast<int>(row), slot);
    }
};

}  // namespace isotach::detail
