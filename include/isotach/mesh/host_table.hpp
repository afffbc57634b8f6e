// A connectivity on the host: checking a table as a model keeps it, and the copy that answers questions about ranges.
#pragma once

#include <isotach/core/limits.hpp>
#include <isotach/core/message.hpp>
#include <isotach/core/neighbour_ranges.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace isotach {

/// Whether a connectivity's neighbours can be missing.
enum completeness : std::uint8_t { complete, incomplete };

/// How a table spells its neighbours.
struct table_format {
    index base = 0;                // The value that stands for the first target.
    std::vector<index> missing{};  // The values that stand for none.
};

namespace detail {

/// Differences of two indices then fit an `int`.
inline constexpr index largest_mesh_index = 1'000'000'000;

class host_table {
public:
    /// `entries` holds slot after slot.
    host_table(box<1> const& rows, box<1> const& targets, int slots, std::vector<int> entries)
        : entries_(std::move(entries)), ranges_{rows, targets, slots, entries_.data()} {
        index const leaves = ranges_.leaves();
        trees_.resize(static_cast<std::size_t>(2 * leaves * slots));
        ranges_.trees = trees_.data();
        for (int slot = 0; slot < slots; ++slot) {
            box<1, int>* const tree = trees_.data() + 2 * leaves * slot;
            for (index row = 0; row < leaves * ranges_.leaf_rows; ++row)
                tree[leaves + row / ranges_.leaf_rows].extend(box_of_neighbour(ranges_.at(rows.lo[0] + row, slot)));
            for (index n = 2 * leaves - 1; n > 1; --n) tree[n / 2].extend(tree[n]);
        }
    }
    host_table(host_table const&) = delete;
    host_table& operator=(host_table const&) = delete;

    neighbour_ranges const& ranges() const { return ranges_; }

    /// What `make()` gave at the first call with `key`.
    template <class T>
    T const& kept(int key, auto const& make) const {
        std::scoped_lock const lock(mutex_);
        for (auto const& [own, made] : kept_)
            if (own == key) return *static_cast<T const*>(made.get());
        return *static_cast<T const*>(kept_.emplace_back(key, std::make_shared<T>(make())).second.get());
    }

private:
    mutable std::mutex mutex_;
    mutable std::vector<std::pair<int, std::shared_ptr<void>>> kept_;
    std::vector<int> entries_;
    std::vector<box<1, int>> trees_;
    neighbour_ranges ranges_;
};

/// A table as it was given, with what its messages need.
struct given_table {
    label called;
    char const* row_name;
    char const* target_name;
    box<2> bounds;  // Rows, and then slots.
    box<1> targets;
    int slots;
    completeness kind;
    table_format const& format;
    call_site site;
    index block_size = 0;  // Above 0, a neighbour is given as an index in a block, and that block.

    /// Before anything is allocated.
    void check_sizes() const {
        require_indices(bounds.lo[0], bounds.hi[0], row_name);
        require_indices(targets.lo[0], targets.hi[0], target_name);
        if (bounds.size(0) > 0 && (kind == complete ? bounds.size(1) != slots : bounds.size(1) > index{16} * max_slots))
            refuse(site, "%s must have %s%d slots, but has %lld", called.spelled().text,
                   kind == complete ? "" : "at most ", slots, static_cast<long long>(bounds.size(1)));
    }

    /// `values` and the result hold slot after slot. Without `counts`, all slots of a row count.
    std::vector<int> entries(index const* values, index const* blocks, index const* counts) const {
        index const rows = bounds.size(0);
        std::vector<int> result(static_cast<std::size_t>(rows * slots), no_neighbour);
        for (index row = 0; row < rows; ++row) {
            index const count = counts != nullptr ? counts[row] : bounds.size(1);
            if (count < 0 || count > bounds.size(1))
                refuse(site, "%s has %lld slots, but its count for %s %lld is %lld", called.spelled().text,
                       static_cast<long long>(bounds.size(1)), row_name, static_cast<long long>(bounds.lo[0] + row),
                       static_cast<long long>(count));
            for (index slot = 0, n = row; slot < count; ++slot, n += rows)
                if (int const entry = entry_for(values[n], block_size > 0 ? blocks[n] : format.base, row, slot);
                    entry != no_neighbour)
                    result[static_cast<std::size_t>(n)] = entry;
        }
        return result;
    }

private:
    void require_indices(index lo, index hi, char const* dimension) const {
        if (lo < hi && (lo < -largest_mesh_index || hi > largest_mesh_index))
            refuse(site, "the indices of %s must lie within 10^9 of zero; found [%lld, %lld) along %s",
                   called.spelled().text, static_cast<long long>(lo), static_cast<long long>(hi), dimension);
    }

    bool marks_missing(index value) const {
        return std::find(format.missing.begin(), format.missing.end(), value) != format.missing.end();
    }

    /// How far `value` lies after the base, or -1 unless that is less than `count`.
    index steps_to(index value, index count) const {
        auto const steps = static_cast<std::uint64_t>(value) - static_cast<std::uint64_t>(format.base);
        return value >= format.base && steps < static_cast<std::uint64_t>(count) ? static_cast<index>(steps) : -1;
    }

    int entry_for(index value, index block, index row, index slot) const {
        bool const is_missing = marks_missing(value) || (block_size > 0 && marks_missing(block));
        index const inside = steps_to(value, block_size > 0 ? block_size : targets.size(0));
        index const before = steps_to(block, targets.size(0)), steps = before * block_size + inside;
        bool const is_valid = inside >= 0 && before >= 0 && steps < targets.size(0);
        if (is_missing && kind == incomplete) return no_neighbour;
        if (!is_missing && is_valid && slot < slots) return static_cast<int>(targets.lo[0] + steps);

        char cause[256];
        if (is_missing)
            std::snprintf(cause, sizeof cause, "which marks a missing neighbour; bind it as isotach::incomplete");
        else if (is_valid)
            std::snprintf(cause, sizeof cause, "but the connectivity has only %d slots", slots);
        else
            std::snprintf(cause, sizeof cause,
                          "which is neither one of the %lld indices of %s from %lld on, nor marked as missing",
                          static_cast<long long>(targets.size(0)), target_name, static_cast<long long>(format.base));
        char where[96] = "";
        if (block_size > 0)
            std::snprintf(where, sizeof where, " in block %lld of %lld points", static_cast<long long>(block),
                          static_cast<long long>(block_size));
        refuse(site, "%s holds %lld%s at %s %lld, slot %lld, %s", called.spelled().text, static_cast<long long>(value),
               where, row_name, static_cast<long long>(bounds.lo[0] + row), static_cast<long long>(bounds.lo[1] + slot),
               cause);
    }
};

}  // namespace detail
}  // namespace isotach
