// A neighbour, as accessors take it, and the route of a read: the connectivities and offsets that lead to it.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/core/mesh_axis.hpp>
#include <isotach/ir/function.hpp>
#include <isotach/language/bounded.hpp>
#include <isotach/language/scaled.hpp>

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

    friend constexpr bool operator==(path const&, path const&) = default;
};

/// `Index` is a value, or a backend's pack of indices; a uniform one is the same in all lanes. `Condition` is the type
/// of a test at the stage's points. One that is not `Present` may be missing.
template <class Index, class Condition, bool Present>
struct neighbour {
    using dimension_type = any_location;
    using condition_type = Condition;
    static constexpr int distance = 0;
    static constexpr bool is_present = Present;

    Index place;
    int slot;

    constexpr neighbour<Index, Condition, true> as_present() const { return {place, slot}; }
};

template <class T>
inline constexpr bool is_neighbour = false;
template <class Index, class Condition, bool Present>
inline constexpr bool is_neighbour<neighbour<Index, Condition, Present>> = true;

/// One whose slot data decides. No accessor takes it.
template <class T>
inline constexpr bool is_chosen_neighbour = false;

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
    if constexpr ((is_scaled_shift<Shifts> || ...))
        by = scaled_map<Domain::rank>::template of<Domain>({}, shifts...).offset_at(at);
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

/// The reads of one input through one chain, which may be empty, and at one scale, by the same results.
template <int Rank>
struct route {
    int input = 0;
    bool names_slot = false;
    path chain{};
    extent<Rank> reach;  // A chain counts as a step each way along the mesh, and a scale as one along its axis.
    scale_codes<Rank> scales{};
    result_set users = 0;
    int earlier = -1;  // The input's route before this one.

    /// Grows to hold `other` too, if that is the same route.
    constexpr bool absorb(route const& other) {
        if (users != other.users || names_slot != other.names_slot || !chain.has_tables_of(other.chain) ||
            scales != other.scales)
            return false;
        for (int link = 0; link < chain.depth; ++link) chain.slots[link] |= other.chain.slots[link];
        reach.extend(other.reach);
        return true;
    }

    /// What `points` read, as far as offsets and scales say.
    constexpr box<Rank> from(box<Rank> const& points) const {
        box<Rank> reached = points + reach;
        for (int axis = 0; axis < Rank; ++axis) {
            if (scales[axis] == 0 || points.size(axis) == 0) continue;
            auto const [lo, hi] = axis_scale::with(scales[axis]).of(points.lo[axis], points.hi[axis]);
            reached = reached.with(axis, lo + reach.lo[axis] + 1,
                                   hi > lo ? hi + reach.last(axis) - 1 : lo + reach.lo[axis] + 1);
        }
        return reached;
    }
};

/// A list in a trace. nvcc copies all that a constant points to whenever it is named, but not what a function returns.
template <class T>
struct trace_list {
    T const* (*begin)() = nullptr;
    int count = 0;

    constexpr T const* end() const { return begin() + count; }
    constexpr T const& operator[](int n) const { return begin()[n]; }
};

}  // namespace isotach::detail
