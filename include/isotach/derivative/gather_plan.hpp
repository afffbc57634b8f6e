// How a unit's slots reach the points that were read at no fixed offset. A look-up along an axis reverses into a sum
// over that axis, and each link of a chain of neighbours into a sum over the connectivity's transpose. Each such gather
// makes further slots, so that all flows end as offsets.
#pragma once

#include <isotach/derivative/flows.hpp>

#include <bit>

namespace isotach::detail {

/// A flow that is still at the start of a `chain`, whose tables are nodes. Its slot may have a `factor`.
template <int Rank>
struct chained_flow : flow<Rank> {
    path chain{};
    int factor = -1;

    constexpr int slot_of_table() const { return std::countr_zero(chain.slots[0]); }

    /// What is left of it after the first link.
    constexpr chained_flow rest() const {
        chained_flow made = *this;
        made.chain = {};
        for (int n = 1; n < chain.depth; ++n)
            made.chain = made.chain.extended(chain.tables[n], std::countr_zero(chain.slots[n]), -1);
        return made.factor = -1, made;
    }

    constexpr bool ends_like(chained_flow const& other) const {
        return this->target == other.target && this->target_slot == other.target_slot && this->at == other.at &&
               chain == other.chain;
    }
};

/// It takes at most `Capacity` flows that need a gather.
template <int Rank, int Capacity>
struct gather_plan {
    struct level_sum {
        int axis = 0, values = 0, indices = 0;
    };

    /// What a result of a gather takes from the rows that name its point in one slot of the table.
    struct term {
        int gather = 0, result = 0;
        chained_flow<Rank> from;
    };

    struct table_sum {
        int table = 0, results = 0;
    };

    int level_count = 0, term_count = 0, gather_count = 0;
    level_sum levels[Capacity + 1];
    term terms[longest_chain * Capacity + 1];
    table_sum gathers[longest_chain * Capacity + 1];

    /// Takes a flow into a level that is looked up.
    constexpr void sum_levels(chained_flow<Rank>& each, int axis, int& slot_count) {
        levels[level_count++] = {axis, each.slot, each.indices[0]};
        each.slot = slot_count++, each.indices = each.indices.all(-1);
    }

    /// Leaves no chain among the `count` flows of `all`, and returns how many remain.
    constexpr int follow_chains(chained_flow<Rank>* all, int count, int& slot_count) {
        for (;;) {
            // The longest come first, so that the others can share their later gathers.
            int first = 0;
            for (int n = 1; n < count; ++n)
                if (all[n].chain.depth > all[first].chain.depth) first = n;
            if (count == 0 || all[first].chain.depth == 0) return count;
            count = gather(all, count, all[first].chain.tables[0], all[first].chain.depth, slot_count);
        }
    }

    /// Whether the terms of a result have weights, and no common scale.
    constexpr bool is_weighted(int gather, int result) const {
        term const* first = nullptr;
        for (term const* each = terms; each != terms + term_count; ++each) {
            if (each->gather != gather || each->result != result) continue;
            if (first == nullptr) first = each;
            if (each->from.factor >= 0 || each->from.scale != first->from.scale) return true;
        }
        return false;
    }

private:
    constexpr int gather(chained_flow<Rank>* all, int count, int table, int depth, int& slot_count) {
        chained_flow<Rank> made[Capacity + 1];
        std::uint64_t taken[Capacity + 1]{};
        int kept = 0, results = 0;
        for (int n = 0; n < count; ++n) {
            chained_flow<Rank> const each = all[n];
            if (each.chain.depth != depth || each.chain.tables[0] != table) {
                all[kept++] = each;
                continue;
            }
            int result = 0;
            while (result < results &&
                   (!made[result].ends_like(each.rest()) || (taken[result] & each.chain.slots[0]) != 0))
                ++result;
            if (result == results) made[results++] = each.rest();
            taken[result] |= each.chain.slots[0];
            terms[term_count++] = {gather_count, result, each};
        }
        for (int result = 0; result < results; ++result) {
            made[result].slot = slot_count++;
            if (is_weighted(gather_count, result)) made[result].scale = 1;
            all[kept++] = made[result];
        }
        gathers[gather_count++] = {table, results};
        return kept;
    }
};

}  // namespace isotach::detail
