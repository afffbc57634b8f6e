// What a run or a reduction would read. It is taken down from the checked job, and nothing is computed.
#pragma once

#include <isotach/distributed/stand_ins.hpp>
#include <isotach/halo/any_array.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/plan/regions.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/scales.hpp>

#include <utility>

namespace isotach::detail {

/// On the axes of the job's loops.
struct input_need {
    any_box points;
    any_box possible;  // With any values of the inputs that are limits, if the dry run asks for it.
    char const* names[max_dimensions + 1]{};
    offset<max_dimensions> below, above;  // Its reach.

    /// Takes `wanted` on an array's own axes instead.
    void want(any_array const& data, any_box const& wanted) {
        points = wanted;
        for (int n = 0; n < data.rank; ++n) names[n] = data.names[n];
    }

    /// The same points on an array's axes.
    any_box in(any_array const& data) const { return on_axes(data, points); }
    any_box possible_in(any_array const& data) const { return on_axes(data, possible).intersect(data.bounds); }

private:
    any_box on_axes(any_array const& data, any_box const& given) const {
        if (given.empty()) return {};
        any_box result = data.bounds;
        for (int n = 0; n < data.rank; ++n) {
            if (has_axis(data.looked_up, n)) continue;
            int const axis = axis_named(names, data.names[n]);
            result.lo[n] = given.lo[axis];
            result.hi[n] = given.hi[axis];
        }
        return result;
    }
};

/// Of a program that reads at another scale, along the axes `names`. Unlike a dry run, it is known on empty parts too.
struct input_scales {
    char const* const* names = nullptr;
    int count = 0;
    std::pair<ratio const*, axis_set> (*of)(int input) = nullptr;  // With the axes along which it has several.
};

template <class ProgramGraph>
input_scales scales_of_inputs() {
    if constexpr (ProgramGraph::graph.scaled_axes() == 0)
        return {};
    else
        return {dimension_names<typename ProgramGraph::domain_type>, ProgramGraph::graph.arguments, [](int input) {
                    return std::pair<ratio const*, axis_set>(scales_of<ProgramGraph>.of[input].along,
                                                             scales_of<ProgramGraph>.mixed[input]);
                }};
}

struct job_needs {
    input_need* inputs;
    neighbour_ranges const* const* tables;  // For each input that is a connectivity.
    input_scales scales{};
    bool asks_possible = false;
    stand_ins const* absent = nullptr;                     // If the chains of neighbours are to be followed.
    char const* const* names = dimension_names<domain<>>;  // Without a job, there are none.
    axis_set scanned = 0, levelled = 0;
    offset<max_dimensions> repeated{};  // How many more points than a box has its stages compute.
    double cost = 0;                    // Of a point, in additions.
    int links = 0;                      // Of the longest chain on a mesh.
};

/// The axes of the levels whose indices are inputs.
template <class Graph>
constexpr axis_set axes_of_passed_levels(Graph const& graph) {
    axis_set axes = 0;
    for (auto const& each : graph.nodes)
        if (each.kind == node_kind::level && !graph.nodes[each.lo.distance].is_number()) axes |= only_axis(each.axis);
    return axes;
}

/// The action of `prepare` in a dry run.
struct noting_needs {
    job_needs& found;

    template <class Job>
        requires requires { typename Job::program; }
    void operator()(auto const& /*describe*/, Job const& work, auto const&... /*reduction*/) const {
        static_assert(block_axis_of<decltype(Job::arguments)> < 0,
                      "isotach: a distributed run takes no isotach::unblocked array");
        using loop = typename Job::domain_type;
        constexpr auto const& graph = Job::program::graph;
        constexpr auto const& reach = reaches_of<typename Job::program::program_graph_type>;
        found.names = dimension_names<loop>;
        found.cost = 0;
        for (int n = 0; n < graph.size; ++n) {
            if (!reach.is_read(n) && !reach.is_computed(n)) continue;
            if (graph.nodes[n].kind == node_kind::level) found.levelled |= only_axis(graph.nodes[n].axis);
            if (graph.is_stage(n)) found.cost += graph.body(n).cost;
            if (graph.is_stage(n)) found.scanned |= only_axis(graph.scan_order_of(n).axis);
            for (int axis = 0; axis < loop::rank; ++axis)
                found.repeated[axis] = max_of(found.repeated[axis], reach.computed[n].spread(axis));
            if (n >= graph.arguments) continue;
            input_need& need = found.inputs[n];
            need.points = as_any_box(work.regions.needed(n));
            for (int axis = 0; axis < loop::rank; ++axis) {
                need.names[axis] = name_of_axis<loop>(axis, graph.nodes[n].location);
                need.below[axis] = -reach.read[n].lo[axis];
                need.above[axis] = reach.read[n].last(axis);
            }
        }
        if constexpr (passed_limits<typename Job::program::program_graph_type>.count > 0)
            if (found.asks_possible) note_possible<typename Job::program::program_graph_type>(found, work);
        if constexpr (on_mesh<loop>) {
            found.links = count_links(reach, graph.mesh_axis, typename mesh_in<loop>::roles{});
            if (found.absent != nullptr) found.absent->require_unread(graph, work.regions, found.tables, work.site);
        }
    }

    /// For a column kernel, whose reads are known without its job.
    void operator()(auto const&, auto const&, column_names const&, call_site) const {}

private:
    template <class ProgramGraph, class Job>
    static void note_possible(job_needs const& found, Job const& work) {
        constexpr axis_set levelled = axes_of_passed_levels(ProgramGraph::graph);
        auto const& whole = work.regions.whole();
        frame<ProgramGraph> open(whole, work.bounds(), nullptr, found.tables);
        for (int n = 0; n < ProgramGraph::graph.result_count; ++n) open.outputs[n] = work.regions.output(n);
        typename Job::regions_type const regions(open, work.bounds());
        for (int n = 0; n < ProgramGraph::graph.arguments; ++n) {
            any_box& points = found.inputs[n].possible = as_any_box(regions.needed(n));
            // A level can also lie beyond the whole, as the last face does.
            for (int axis = 0; axis < ProgramGraph::rank && !points.empty(); ++axis)
                if (has_axis(levelled, axis) && points.size(axis) >= whole.size(axis))
                    points.lo[axis] = -2 * largest_index, points.hi[axis] = 2 * largest_index;
        }
    }

    template <class... Roles>
    static constexpr int count_links(auto const& reach, int axis, mp::mp_list<Roles...>) {
        int links = 0;
        int n = 0;
        for (bool const is_table : {Roles::is_table...})
            links = max_of(links, reach.is_read(n) ? reach.read[n].last(axis) + int{is_table} : 0), ++n;
        return links;
    }
};

}  // namespace isotach::detail
