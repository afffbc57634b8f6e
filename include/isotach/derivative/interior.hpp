// An adjoint's masks and guards matter only near the ends of its regions. So on a large domain, the interior runs as a
// program without them, which gives the same values, and the rim as boxes of the whole adjoint. A mesh has no
// rim along its own axis: either all of it needs no mask there, or the run has no interior.
#pragma once

#include <isotach/dispatch/execute.hpp>
#include <isotach/kernel/hinted.hpp>
#include <isotach/transform/prune.hpp>

#include <type_traits>

namespace isotach::detail {

/// With fewer points, the launches of the rim cost more than the interior gains.
inline constexpr double min_interior_points = 1 << 15;

/// In additions a point. A heavier adjoint hides its masks, and a second form would only double its compile time.
inline constexpr int max_interior_cost = 4000;

template <class Graph>
constexpr int cost_of_all(Graph const& graph) {
    int total = 0;
    for (int n = 0; n < Graph::size; ++n) total += graph.is_stage(n) ? graph.body(n).cost : 0;
    return total;
}

/// Whether a stage is needed beyond one of its masks along the mesh.
template <class Job>
bool is_masked_along_mesh(Job const& work) {
    constexpr auto const& graph = Job::program::graph;
    for (int stage = 0; stage < graph.size; ++stage) {
        if (!graph.is_stage(stage) || work.regions.needed(stage).empty()) continue;
        for (int n = 0; n < graph.body(stage).pieces.conditions(); ++n) {
            int const range = graph.input(stage, n), axis = graph.nodes[range].axis;
            if (!graph.nodes[range].is_given() || axis != graph.mesh_axis) continue;
            auto const [lo, hi] = work.regions.span(range);
            if (work.regions.needed(stage).lo[axis] < lo || work.regions.needed(stage).hi[axis] > hi) return true;
        }
    }
    return false;
}

/// The points of a job at which all outputs are written, and all masks along `Open` hold wherever they are read.
template <axis_set Open, class Job>
box<Job::rank> interior_of(Job const& work) {
    constexpr auto const& graph = Job::program::graph;
    constexpr auto const& reach = reaches_of<typename Job::program::program_graph_type>;
    box<Job::rank> inner = work.bounds();
    auto const narrow = [&](int axis, index lo, index hi) {
        if (has_axis(Open, axis) && axis != graph.mesh_axis) inner = inner.intersect(inner.with(axis, lo, hi));
    };
    for (int n = 0; n < graph.result_count; ++n) {
        box<Job::rank> const written = work.regions.output(n);
        if (written.empty()) return {};
        for (int axis = 0; axis < Job::rank; ++axis) narrow(axis, written.lo[axis], written.hi[axis]);
    }
    for (int n = 0; n < graph.size; ++n) {
        if (!graph.nodes[n].is_given() || !reach.is_read(n)) continue;
        int const axis = graph.nodes[n].axis;
        auto const [lo, hi] = work.regions.span(n);
        narrow(axis, lo - reach.read[n].lo[axis], hi - reach.read[n].last(axis));
    }
    return has_axis(Open, graph.mesh_axis) && is_masked_along_mesh(work) ? box<Job::rank>{} : inner;
}

/// An action of `prepare`. `Unmasked` is the adjoint's graph without its masks along `Open`.
template <class Unmasked, axis_set Open, class Backend, class Action>
struct split_at_rim {
    Backend const& executor;
    Action const& action;
    bool fits;  // Whether `Unmasked` can take the transposes.

    /// An action that only looks at a job sees the interior's.
    template <class Describe, class Job>
    void operator()(Describe const& describe, Job const& work) const {
        if constexpr (has_interior<Job>()) {
            box<Job::rank> const inner = fits ? interior_of<Open>(work) : box<Job::rank>{};
            if (inner.volume() >= min_interior_points || inner == work.bounds()) {
                if constexpr (std::is_same_v<Action, executing<Backend>>) {
                    observation seen;
                    if (is_observed()) seen.begin(executor, describe());
                    with_interior(work, inner, [&](auto const& part) { execute(executor, part); });
                    run_rim(work, inner);
                } else {
                    with_interior(work, inner, [&](auto const& part) { action(describe, part); });
                }
                return;
            }
        }
        action(describe, work);
    }

private:
    /// A backend without a planner gains little, and so stays an oracle for the other form.
    template <class Job>
    static constexpr bool has_interior() {
        if constexpr (has_planner<Backend> && Job::program::graph.scaled_axes() == 0 &&
                      cost_of_all(Job::program::graph) <= max_interior_cost)
            return on_mesh<typename Job::domain_type> || Job::program::graph.size > Unmasked::graph.size;
        return false;
    }

    template <class Job, class Use>
    static void with_interior(Job const& work, box<Job::rank> const& inner, Use const& use) {
        using graph = after_prune<Unmasked>;
        auto const start = [&]<class Regions>(Regions const& regions) {
            use(job<typed_graph<graph, typename Job::program::argument_elements>, decltype(Job::arguments), Regions>{
                work.arguments.on(inner), regions, work.in_place, work.site, work.names});
        };
        constexpr axis_set differing = (Job::regions_type::per_output_axes & ~Open & ~has_own_domains) |
                                       (Job::outputs > 1 ? only_axis(graph::graph.mesh_axis) : 0);
        if constexpr (differing == 0 && !reaches_of<graph>.is_position_dependent) {
            start(uniform_regions<graph>{inner});
        } else {
            auto const given = frame_after_passes<graph>(work.regions, inner);
            start(position_dependent_regions<graph, differing>(given, inner));
        }
    }

    /// The boxes with whole rows come first.
    template <class Job>
    void run_rim(Job const& work, box<Job::rank> const& inner) const {
        box<Job::rank> rest = work.bounds();
        for (int axis = Job::rank - 1; axis >= 0; --axis) {
            for (box<Job::rank> const& side :
                 {rest.with(axis, rest.lo[axis], inner.lo[axis]), rest.with(axis, inner.hi[axis], rest.hi[axis])})
                if (!side.empty())
                    execute(executor, Job{work.arguments.on(side), work.regions.of_part(side), work.in_place, work.site,
                                          work.names});
            rest = rest.with(axis, inner);
        }
    }
};

}  // namespace isotach::detail
