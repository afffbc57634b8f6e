// A job after the passes that serve a backend that plans (transform/passes.hpp).
#pragma once

#include <isotach/dispatch/anchors.hpp>
#include <isotach/dispatch/arguments.hpp>
#include <isotach/kernel/hinted.hpp>
#include <isotach/transform/passes.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// `Axes` has those of each argument.
template <class TypedGraph, class Machine, class Hints, axis_set... Axes>
struct hoisting_for {
    static constexpr auto make() {
        using loop = typename TypedGraph::domain_type;
        constexpr auto const& graph = TypedGraph::graph;
        hoisting_terms<std::remove_cvref_t<decltype(graph)>> terms{
            (only_axis(loop::rank) - 1) & ~axes_in<loop, mp::mp_rename<filler_axes, domain>>,
            {Axes...},
            Machine::costs.read_cost,
            Machine::costs.byte_cost * sizeof(typename TypedGraph::main_real),
            Machine::costs.store_cost / 2.0};
        for (int n = 0; n < graph.size; ++n) {
            placement const hint = request_of<TypedGraph, Hints>.hints[n];
            terms.stays[graph.nodes[n].stage] |=
                TypedGraph::is_weak[n] || hint == placement::inlined || hint == placement::windowed;
        }
        return terms;
    }
};

template <has_planner Backend, class Job,
          class Arguments = std::make_integer_sequence<int, Job::program::graph.arguments>,
          class Outputs = std::make_integer_sequence<int, Job::outputs>>
struct passes_for;

template <class Backend, class Job, int... N, int... Out>
struct passes_for<Backend, Job, std::integer_sequence<int, N...>, std::integer_sequence<int, Out...>> {
    template <int M>
    static constexpr axis_set axes = decltype(Job::arguments)::template member_type<M>::axes;
    template <class TypedGraph>
    using terms = hoisting_for<TypedGraph, typename backend_traits<Backend>::machine,
                               hints_of<Backend, typename Job::hints>, axes<Job::outputs + N>...>;
    using all = planned_passes<typename Job::program, terms, axes<Out>..., axes<Job::outputs + N>...>;
    using last = typename all::last;
};

template <class Backend, class Job>
constexpr bool is_rewritten() {
    if constexpr (has_planner<Backend>)
        return !std::is_same_v<typename passes_for<Backend, Job>::last, typename Job::program>;
    else
        return false;
}

template <class ProgramGraph, class Regions>
frame<ProgramGraph> frame_after_passes([[maybe_unused]] Regions const& regions, box<ProgramGraph::rank> const& bounds) {
    if constexpr (Regions::is_position_dependent) {
        auto const& old = regions.given();
        frame<ProgramGraph> given(old.whole, bounds, old.numbers, old.tables, old.given_spans);
        for (int n = 0; n < ProgramGraph::graph.result_count; ++n) given.outputs[n] = old.outputs[n];
        return given;
    } else {
        return {bounds, bounds, nullptr};
    }
}

/// Calls `action` with the job that `Backend` should run for `work`.
template <class Backend, class Job, class Action>
void with_passes(Job const& work, Action const& action) {
    if constexpr (!is_rewritten<Backend, Job>()) {
        action(work);
    } else {
        using program = typename passes_for<Backend, Job>::last;
        using graph_type = typename program::program_graph_type;
        using old_regions = typename Job::regions_type;
        auto const start = [&]<class Regions>(Regions const& regions, auto const& arguments) {
            action(job<program, decltype(Job::arguments), Regions, typename Job::hints>{
                arguments, regions, work.in_place, work.site, work.names, work.tile});
        };
        if constexpr (!old_regions::is_position_dependent && !reaches_of<graph_type>.is_position_dependent) {
            start(uniform_regions<graph_type>{work.bounds()}, work.arguments);
        } else {
            auto given = frame_after_passes<graph_type>(work.regions, work.bounds());
            if constexpr (constexpr int axis = program::graph.ending.axis; axis >= 0) {
                box<Job::rank> all;
                for (int n = 0; n < program::graph.result_count; ++n) {
                    box<Job::rank>& points = given.outputs[n] = given.outputs[n].intersect(work.bounds());
                    if (int const level = program::graph.result_levels[n]; level > 0 && !points.empty())
                        points = points.with(axis, given.spans[level].lo, given.spans[level].hi);
                    all.extend(points);
                }
                if (all.empty()) all = work.bounds();
                constexpr axis_set differing = old_regions::per_output_axes | only_axis(axis);
                start(position_dependent_regions<graph_type, differing>(given, all), work.arguments.on(all));
            } else {
                position_dependent_regions<graph_type, old_regions::per_output_axes> const regions(given,
                                                                                                   work.bounds());
                if constexpr (!old_regions::is_position_dependent)
                    check_anchors<graph_type>(regions, work.arguments.where, work.site);
                start(regions, work.arguments);
            }
        }
    }
}

}  // namespace isotach::detail
