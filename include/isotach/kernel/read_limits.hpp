// Keeping the reads of a stage within its inputs' regions, for loops that have no guards.
#pragma once

#include <isotach/language/graph.hpp>

namespace isotach::detail {

/// A stage whose results read differently is computed wherever any of them is needed. This gives 0 for the reads that
/// then leave an input's `region`, which only the other results use.
template <class Domain, class Reader>
struct limited_reader {
    Reader inner;
    point<Domain::rank> at;
    box<Domain::rank> const& region;

    template <class... Shifts>
    constexpr auto operator()(Shifts... shifts) const {
        using result = decltype(inner(shifts...));
        if constexpr (is_strong<result>)
            if (!exists<false>(shifts...) || !exists<true>(shifts...)) return result(0);
        return inner(shifts...);
    }

    /// A neighbour that does not exist is the point itself.
    template <class... Shifts>
    constexpr value<int, uniform> entry(Shifts... shifts) const {
        return exists<false>(shifts...) ? inner.entry(shifts...) : at[mesh_axis_of<Domain>];
    }

private:
    template <bool Greatest, class... Shifts>
    constexpr bool exists(Shifts const&... shifts) const {
        auto const by = offset_from<Domain, one_lane>(at, at_end<Greatest>(shifts)...);
        point<Domain::rank> place = at;
        for (int axis = 0; axis < Domain::rank; ++axis) place[axis] += by[axis];
        return region.contains(place);
    }
};

/// The regions of a stage's inputs, if it needs them.
template <class ProgramGraph, int Stage>
struct read_limits {
    static constexpr bool is_needed = ProgramGraph::graph.body(Stage).is_uneven;

    box<ProgramGraph::rank> regions[is_needed ? ProgramGraph::graph.body(Stage).arity : 1];

    template <int N, class Reader>
    constexpr auto applied(Reader const& reader, [[maybe_unused]] point<ProgramGraph::rank> const& at) const {
        if constexpr (is_needed && ProgramGraph::graph.nodes[ProgramGraph::graph.input(Stage, N)].is_array())
            return limited_reader<typename ProgramGraph::domain_type, Reader>{reader, at, regions[N]};
        else
            return reader;
    }
};

}  // namespace isotach::detail
