// The regions of a job, and the checks on them: that pieces, scans and positions are only read where they exist, and
// that inputs cover what is read.
#pragma once

#include <isotach/core/internals.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/dispatch/limits.hpp>
#include <isotach/dispatch/loop.hpp>
#include <isotach/kernel/guard.hpp>
#include <isotach/plan/regions.hpp>
#include <isotach/sid/position.hpp>
#include <isotach/sid/scalar.hpp>
#include <isotach/transform/scales.hpp>

#include <type_traits>

namespace isotach::detail {

template <class Sid>
constexpr neighbour_ranges const* ranges_in([[maybe_unused]] Sid const& given) {
    if constexpr (table<Sid>)
        return &internals_of(given);
    else
        return nullptr;
}

/// A last input, which no stage reads. It brings the table of a program's `given` ranges and levels.
struct span_table : scalar<weak_value<int>> {
    interval<index> const* spans;
};

template <class... Inputs>
constexpr interval<index> const* spans_among([[maybe_unused]] Inputs const&... inputs) {
    if constexpr (constexpr std::size_t n = sizeof...(Inputs); any_holds<std::is_same_v<Inputs, span_table>...>)
        return item<n - 1>(tuple<Inputs const*...>(&inputs...))->spans;
    return nullptr;
}

/// Along the dimension of the stage's condition `first`.
template <class Graph, class Regions>
void check_pieces(Graph const& graph, Regions const& regions, int stage, int first, char const* dimension,
                  call_site site) {
    auto const& pieces = graph.body(stage).pieces;
    auto const& own = graph.nodes[graph.input(stage, first)];
    auto const& needed = regions.needed(stage);
    long long const lo = regions.whole_of(graph.input(stage, first)).lo;
    long long const hi = regions.whole_of(graph.input(stage, first)).hi;
    if (needed.lo[own.axis] < lo || needed.hi[own.axis] > hi)
        refuse(site, "a %s along %s exists only on the whole domain%s, [%lld, %lld), but is read on [%lld, %lld)%s",
               pieces.direction != 0 ? "scan" : "piecewise stencil", dimension, own.is_staggered ? "'s faces" : "", lo,
               hi, static_cast<long long>(needed.lo[own.axis]), static_cast<long long>(needed.hi[own.axis]),
               !own.is_staggered && needed.lo[own.axis] >= lo && needed.hi[own.axis] == hi + 1
                   ? "; if it lies on the faces, say so with isotach::staggered"
                   : "");

    long long counts[2]{};  // Of the points in the longest `first` piece, and in the longest `last` one.
    for (int n = first; n < pieces.conditions(); ++n) {
        int const range = graph.input(stage, n);
        long long& count = counts[graph.nodes[range].lo.from == anchor::end ? 1 : 0];
        if (graph.nodes[range].is_end_piece(own.axis))
            count = max_of<long long>(count, regions.span(range).hi - regions.span(range).lo);
    }
    if (counts[0] + counts[1] > hi - lo && pieces.direction == 0)
        refuse(site, "the first %lld and the last %lld points along %s overlap, since the whole domain is [%lld, %lld)",
               counts[0], counts[1], dimension, lo, hi);
}

template <class ProgramGraph, class Regions, class... Dims>
void check_anchors(Regions const& regions, domain<Dims...> const&, call_site site) {
    constexpr auto const& graph = ProgramGraph::graph;
    auto all = regions.whole();
    for (int n = 0; n < graph.size; ++n) {
        if (regions.needed(n).empty()) continue;
        all.extend(regions.needed(n));
        if (!graph.is_stage(n) || graph.body(n).pieces.count == 0 || graph.nodes[graph.input(n, 0)].is_given())
            continue;
        axis_set checked = 0;
        for (int m = 0; m < graph.body(n).pieces.conditions(); ++m) {
            int const axis = graph.nodes[graph.input(n, m)].axis;
            if (axis >= 0 && !has_axis(checked, axis))
                check_pieces(graph, regions, n, m, name_of_axis<domain<Dims...>>(axis, graph.nodes[n].location), site);
            checked |= only_axis(axis);
        }
    }
    for (int axis = 0; axis < ProgramGraph::rank; ++axis)
        if (all.size(axis) > max_guarded_points)
            refuse(
                site,
                "a run with connectivities, pieces, scans, levels, hoisted stages, or results on domains of their own "
                "spans at most 2^30 points along a dimension; found %lld along %s",
                static_cast<long long>(all.size(axis)), dimension_names<domain<Dims...>>[axis]);
}

template <bool KeepsAnchors>
constexpr void require_anchors_at_own_scale() {
    static_assert(KeepsAnchors,
                  "isotach: a piece, a scan or a level counts from the run's whole, so it cannot be read at another "
                  "scale along its dimension; write it to a field first");
}

template <class ProgramGraph, class Regions, class... Dims>
void check_scales([[maybe_unused]] Regions const& regions, domain<Dims...> const& where,
                  [[maybe_unused]] call_site site) {
    if constexpr (ProgramGraph::graph.scaled_axes() != 0) {
        require_anchors_at_own_scale<scales_of<ProgramGraph>.keeps_anchors(ProgramGraph::graph)>();
        int factor = 1;
        auto all = where.box;
        for (int n = 0; n < ProgramGraph::graph.size; ++n) {
            all.extend(regions.needed(n));
            if (!ProgramGraph::graph.is_stage(n)) continue;
            for (auto const& read : ProgramGraph::graph.body(n).routes)
                for (std::int64_t const code : read.scales.along) factor = max_of(factor, axis_scale::with(code).times);
        }
        for (int axis = 0; axis < ProgramGraph::rank; ++axis)
            if (max_of(-all.lo[axis], all.hi[axis]) > max_scaled_index / factor)
                refuse(site,
                       "with reads at another scale, indices must lie within %lld of zero; found [%lld, %lld) along %s",
                       static_cast<long long>(max_scaled_index / factor), static_cast<long long>(all.lo[axis]),
                       static_cast<long long>(all.hi[axis]), dimension_names<domain<Dims...>>[axis]);
    }
}

/// A position that is written in a program must fit an `int`, as one that is passed in must.
template <class ProgramGraph, class Regions, class... Dims>
void check_positions(Regions const& regions, domain<Dims...> const&, call_site site) {
    constexpr auto const& graph = ProgramGraph::graph;
    constexpr bool any = [] {
        bool found = false;
        for (auto const& node : graph.nodes) found |= node.kind == node_kind::position;
        return found;
    }();
    // nvcc 13.0 can fail to parse this without the braces.
    if constexpr (any) {
        for (int n = 0; n < graph.size; ++n) {
            if (graph.nodes[n].kind != node_kind::position || !reaches_of<ProgramGraph>.is_read(n)) continue;
            domain<Dims...> const read(regions.needed(n));
            ((graph.nodes[n].axis == axis_of<Dims, Dims...> && !read.empty()
                  ? require_cover(position_along<Dims>{}.bounds(), read, extent<sizeof...(Dims)>::of({}),
                                  {"a position", 0, nullptr}, site)
                  : void()),
             ...);
        }
    }
}

/// Calls `action(regions)` once they are checked. `where` is the box around `outputs`, whose boxes may differ along the
/// axes `PerOutputAxes`.
template <class ProgramGraph, axis_set PerOutputAxes, class Loop, class Action, class... Inputs>
void with_regions(Loop const& where, box<Loop::rank> const& whole, box<Loop::rank> const* outputs, call_site site,
                  Action const& action, Inputs const&... inputs) {
    if constexpr (PerOutputAxes == 0 && !reaches_of<ProgramGraph>.is_position_dependent) {
        uniform_regions<ProgramGraph> const regions{where.box};
        check_positions<ProgramGraph>(regions, where, site);
        action(regions);
    } else {
        auto const limits = limits_in<ProgramGraph>(inputs...);
        neighbour_ranges const* const tables[] = {ranges_in(inputs)..., nullptr};
        frame<ProgramGraph> given(whole, where.box, limits.along, tables, spans_among(inputs...));
        for (int n = 0; n < ProgramGraph::graph.result_count && PerOutputAxes != 0; ++n) given.outputs[n] = outputs[n];
        position_dependent_regions<ProgramGraph, PerOutputAxes> const regions(given, where.box);
        check_scales<ProgramGraph>(regions, where, site);
        check_anchors<ProgramGraph>(regions, where, site);
        check_positions<ProgramGraph>(regions, where, site);
        action(regions);
    }
}

/// Checks an argument that is touched on exactly `points`.
template <class Loop, class Sid>
auto check_on(Sid& data, box<Loop::rank> const& points, char const* role, int number, call_site site) {
    return check_argument(data, Loop(points), points.empty() ? extent<Loop::rank>{} : extent<Loop::rank>::of({}), role,
                          number, site);
}

/// Checks the program's argument `n`.
template <class ProgramGraph, class Sid, class Regions>
auto check_input(Sid& data, Regions const& regions, int n, call_site site) {
    using loop = typename ProgramGraph::domain_type;
    if constexpr (Regions::is_position_dependent) {
        auto checked = check_on<loop>(data, regions.needed(n), "input", n + 1, site);
        checked.pointwise &= regions.is_pointwise(n);
        return checked;
    } else {
        return check_argument(data, loop(regions.bounds), reaches_of<ProgramGraph>.read[n], "input", n + 1, site);
    }
}

}  // namespace isotach::detail
