// A neighbour, as accessors take it, and what a trace records of a read on a mesh: the connectivities that lead to it.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/core/mesh_axis.hpp>
#include <isotach/language/bounded.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// A chain of connectivities from a stage's own point.
struct path {
    int depth = 0;
    int location = -1;                     // At its end.
    int tables[longest_chain]{};           // Inputs of the stage,
    std::uint64_t slots[longest_chain]{};  // and a bit for each slot that is taken.

    constexpr path extended(int table, int slot, int to) const {
        if (depth == longest_chain) throw error("isotach: a chain of neighbours has at most 4 links");
        path result = *this;
        result.tables[depth] = table;
        result.slots[result.depth++] = std::uint64_t{1} << slot;
        result.location = to;
        return result;
    }

    constexpr bool has_tables_of(path const& other) const {
        for (int n = 0; n < depth; ++n)
            if (tables[n] != other.tables[n]) return false;
        return depth == other.depth;
    }
};

/// Stands for a path outside a trace.
struct no_path {};

/// `Index` is a value, or a backend's pack of indices; a uniform one is the same in all lanes. `Condition` is the type
/// of a test at the stage's points. One that is not `Present` may be missing.
template <class Index, class Condition, class Path, bool Present>
struct neighbour {
    using dimension_type = any_location;
    using condition_type = Condition;
    static constexpr int distance = 0;
    static constexpr bool is_present = Present;

    Index place;
    int slot;
    Path chain;

    constexpr neighbour<Index, Condition, Path, true> as_present() const { return {place, slot, chain}; }
};

template <class T>
inline constexpr bool is_neighbour = false;
template <class Index, class Condition, class Path, bool Present>
inline constexpr bool is_neighbour<neighbour<Index, Condition, Path, Present>> = true;

template <class First, class... Rest>
[[gnu::always_inline]] constexpr auto const& neighbour_among(First const& first, Rest const&... rest) {
    if constexpr (is_neighbour<First>)
        return first;
    else
        return neighbour_among(rest...);
}

/// The offset from the point `at` that an accessor's arguments stand for.
template <class Domain, class Lanes, class... Shifts>
constexpr offset<Domain::rank> offset_from([[maybe_unused]] point<Domain::rank> const& at, Shifts const&... shifts) {
    auto by = moved<Domain>({}, in_lane<Lanes>(shifts, 0)...);
    if constexpr ((is_neighbour<Shifts> || ...))
        by[mesh_axis_of<Domain>] = static_cast<int>(neighbour_among(shifts...).place.data - at[mesh_axis_of<Domain>]);
    return by;
}

/// An entry of a connectivity. An accessor that has a better type for it than a plain read's has a member for it.
template <class Accessor, class... Shifts>
[[gnu::always_inline]] constexpr auto read_entry(Accessor const& table, Shifts const&... shifts) {
    if constexpr (requires { table.entry(shifts...); })
        return table.entry(shifts...);
    else
        return table(shifts...);
}

/// The reads of one input through one chain, which may be empty.
template <int Rank>
struct route {
    int input = 0;
    bool names_slot = false;
    path chain;
    extent<Rank> reach;  // Along the other axes.
};

template <int Rank>
struct route_list {
    int count = 0;
    route<Rank> routes[max_routes];

    constexpr route<Rank> const* begin() const { return routes; }
    constexpr route<Rank> const* end() const { return routes + count; }

    constexpr void record(route<Rank> const& read) {
        for (int n = 0; n < count; ++n) {
            route<Rank>& known = routes[n];
            if (known.input != read.input || known.names_slot != read.names_slot ||
                !known.chain.has_tables_of(read.chain))
                continue;
            for (int link = 0; link < read.chain.depth; ++link) known.chain.slots[link] |= read.chain.slots[link];
            return known.reach.extend(read.reach);
        }
        if (count == max_routes) throw error("isotach: a stencil has at most 128 pairs of an input and a chain");
        routes[count++] = read;
    }
};

}  // namespace isotach::detail
