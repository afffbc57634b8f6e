// Renumbering a mesh so that neighbours lie close in memory. It is work for the host, done once.
#pragma once

#include <isotach/mesh/connectivity.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// A new order of the indices in a range.
template <class Dim>
class reordering {
    using bounds_type = domain<Dim>;

public:
    /// For the library. `old_indices` has each index of `bounds` once, in the new order.
    reordering(allocating, bounds_type const& bounds, std::vector<int> old_indices)
        : bounds_(bounds), old_(std::move(old_indices)), new_(old_.size()) {
        index next = bounds.box.lo[0];
        for (int const old : old_) new_[static_cast<std::size_t>(old - bounds.box.lo[0])] = static_cast<int>(next++);
    }

    bounds_type bounds() const { return bounds_; }
    /// The index that the element now at `n` had, and the one that the element which was at `n` has now.
    index old_index(index n, call_site site = call_site::here()) const { return old_[place(n, site)]; }
    index new_index(index n, call_site site = call_site::here()) const { return new_[place(n, site)]; }

private:
    std::size_t place(index n, call_site site) const {
        if (!bounds_.box.contains({{n}}))
            refuse(site, "the permutation has the indices [%lld, %lld); found %lld",
                   static_cast<long long>(bounds_.box.lo[0]), static_cast<long long>(bounds_.box.hi[0]),
                   static_cast<long long>(n));
        return static_cast<std::size_t>(n - bounds_.box.lo[0]);
    }

    bounds_type bounds_;
    std::vector<int> old_, new_;
};

inline void require_same_range(box<1> const& needed, box<1> const& found, char const* what, call_site site) {
    if (needed != found && !(needed.empty() && found.empty()))
        refuse(site, "%s must be [%lld, %lld); found [%lld, %lld)", what, static_cast<long long>(needed.lo[0]),
               static_cast<long long>(needed.hi[0]), static_cast<long long>(found.lo[0]),
               static_cast<long long>(found.hi[0]));
}

template <class Visit>
void for_each_neighbour(neighbour_ranges const& table, index row, Visit const& visit) {
    for (int slot = 0; slot < table.slots; ++slot)
        if (int const next = table.at(row, slot); next != no_neighbour) visit(next);
}

/// These two give a function of a row and a visitor of its neighbours among the rows.
template <class Table>
auto neighbours_by(call_site site, Table const& around) {
    static_assert(std::is_same_v<typename Table::row_dimension, typename Table::target_dimension>,
                  "isotach: give a connectivity that leads to its own dimension, or two that lead there and back");
    require_same_range(around.rows().box, around.targets().box, "the connectivity's targets", site);
    return [&around](index row, auto const& visit) { for_each_neighbour(internals_of(around), row, visit); };
}

template <class There, class Back>
auto neighbours_by(call_site site, There const& there, Back const& back) {
    static_assert(std::is_same_v<typename There::row_dimension, typename Back::target_dimension> &&
                      std::is_same_v<typename There::target_dimension, typename Back::row_dimension>,
                  "isotach: the second connectivity leads back from the first's targets to its rows");
    require_same_range(there.targets().box, back.rows().box, "the second connectivity's rows", site);
    require_same_range(there.rows().box, back.targets().box, "the second connectivity's targets", site);
    return [&there, &back](index row, auto const& visit) {
        for_each_neighbour(internals_of(there), row,
                           [&](int between) { for_each_neighbour(internals_of(back), between, visit); });
    };
}

/// Indices in the order in which they are first met.
class first_meetings {
public:
    explicit first_meetings(box<1> const& all) : all_(all), is_met_(static_cast<std::size_t>(all.size(0))) {}

    void meet(index n) {
        if (!flag(n)) order_.push_back(static_cast<int>(n));
        flag(n) = true;
    }

    /// Goes outwards from `start`, front by front, through all that it is joined to and that has not been met.
    template <class Neighbours>
    void spread(index start, Neighbours const& neighbours_of) {
        std::size_t next = order_.size();
        for (meet(start); next < order_.size(); ++next) neighbours_of(order_[next], [&](int n) { meet(n); });
    }

    /// The same from a far end of that part of the mesh, from which the fronts are narrow (Cuthill and McKee, 1969).
    template <class Neighbours>
    void spread_from_end(index start, Neighbours const& neighbours_of) {
        std::size_t const before = order_.size();
        spread(start, neighbours_of);
        if (order_.size() == before) return;
        int const end = order_.back();
        for (; order_.size() > before; order_.pop_back()) flag(order_.back()) = false;
        spread(end, neighbours_of);
        spread(start, neighbours_of);  // Links that lead one way only may not lead back.
    }

    /// With those that were never met at the end.
    std::vector<int> finish() {
        for (index n = all_.lo[0]; n < all_.hi[0]; ++n) meet(n);
        return std::move(order_);
    }

private:
    std::vector<bool>::reference flag(index n) { return is_met_[static_cast<std::size_t>(n - all_.lo[0])]; }

    box<1> all_;
    std::vector<bool> is_met_;
    std::vector<int> order_;
};

template <class Dim, class Neighbours>
reordering<Dim> by_fronts(domain<Dim> const& rows, Neighbours const& neighbours_of) {
    first_meetings met(rows.box);
    for (index n = rows.box.lo[0]; n < rows.box.hi[0]; ++n) met.spread_from_end(n, neighbours_of);
    return {allocating{}, rows, met.finish()};
}

}  // namespace detail

template <class Dim>
using permutation = detail::reordering<std::remove_cvref_t<Dim>>;

/// An order of `around`'s rows, which are also its targets, in which neighbours are close.
template <detail::table Table>
auto order_for_locality(Table const& around, detail::call_site site = detail::call_site::here()) {
    return detail::by_fronts(around.rows(), detail::neighbours_by(site, around));
}

/// The same for rows whose neighbours lie `there` and `back`.
template <detail::table There, detail::table Back>
auto order_for_locality(There const& there, Back const& back, detail::call_site site = detail::call_site::here()) {
    return detail::by_fronts(there.rows(), detail::neighbours_by(site, there, back));
}

/// An order of `table`'s targets: that in which its rows, in the order `rows`, first name them.
template <detail::table Table>
permutation<typename Table::target_dimension> order_following(permutation<typename Table::row_dimension> const& rows,
                                                              Table const& table,
                                                              detail::call_site site = detail::call_site::here()) {
    detail::require_same_range(table.rows().box, rows.bounds().box, "the permutation's indices", site);
    detail::first_meetings met(table.targets().box);
    for (index n = table.rows().box.lo[0]; n < table.rows().box.hi[0]; ++n)
        detail::for_each_neighbour(detail::internals_of(table), rows.old_index(n),
                                   [&](int target) { met.meet(target); });
    return {detail::allocating{}, table.targets(), met.finish()};
}

/// The same links between the new indices. Each keeps its slot.
template <backend Backend, class Memory, class From, class To, int Slots, completeness Kind>
connectivity<typename Backend::memory_space, From, To, Slots, Kind> renumbered(
    Backend const& executor, detail::bound_table<Memory, From, To, Slots, Kind> const& table,
    permutation<From> const& rows, permutation<To> const& targets, detail::call_site site = detail::call_site::here()) {
    detail::neighbour_ranges const& given = detail::internals_of(table);
    detail::require_same_range(given.rows, rows.bounds().box, "the indices of the rows' permutation", site);
    detail::require_same_range(given.targets, targets.bounds().box, "the indices of the targets' permutation", site);
    std::vector<int> entries;
    for (int slot = 0; slot < Slots; ++slot)
        for (index n = given.rows.lo[0]; n < given.rows.hi[0]; ++n) {
            int const old = given.at(rows.old_index(n), slot);
            entries.push_back(old == no_neighbour ? old : static_cast<int>(targets.new_index(old)));
        }
    return {detail::allocating{}, executor, given.rows, given.targets, std::move(entries), table.name(), site};
}

}  // namespace isotach
