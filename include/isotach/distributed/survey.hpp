// What a run or a reduction would read. A backend that computes nothing takes it down, after all of the usual checks.
#pragma once

#include <isotach/distributed/any_array.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/plan/reach.hpp>

namespace isotach::detail {

/// On the axes of the job's loops.
struct input_need {
    any_box points;
    char const* names[most_dimensions + 1]{};
    offset<most_dimensions> below, above;  // Its reach.

    /// Takes `wanted` on an array's own axes instead.
    void want(any_array const& data, any_box const& wanted) {
        points = wanted;
        for (int n = 0; n < data.rank; ++n) names[n] = data.names[n];
    }

    /// The same points on an array's axes.
    any_box in(any_array const& data) const {
        if (points.empty()) return {};
        any_box result{{}, any_index::all(1)};
        for (int n = 0; n < data.rank; ++n) {
            int const axis = axis_named(names, data.names[n]);
            result.lo[n] = points.lo[axis];
            result.hi[n] = points.hi[axis];
        }
        return result;
    }
};

struct job_survey {
    input_need* inputs;
    char const* const* names = dimension_names<domain<>>;  // Without a job, there are none.
    axis_set scanned = 0, levelled = 0;
    int links = 0;  // Of the longest chain on a mesh.
};

template <class Memory>
struct surveyor {
    using memory_space = Memory;

    job_survey& found;

    void for_each(auto const&, auto const&) const {}
    void wait() const {}
};

template <class Memory>
struct refinements<surveyor<Memory>> {
    using only_describes = void;

    template <class Job>
    static void run(surveyor<Memory> const& executor, Job const& work) {
        using loop = typename Job::domain_type;
        constexpr auto const& graph = Job::program::graph;
        constexpr auto const& reach = reaches_of<typename Job::program::captured_type>;
        job_survey& found = executor.found;
        found.names = dimension_names<loop>;
        for (int n = 0; n < graph.size; ++n) {
            if (!reach.read[n].any && !reach.computed[n].any) continue;
            if (graph.nodes[n].kind == node_kind::level) found.levelled |= only_axis(graph.nodes[n].axis);
            if (graph.is_stage(n)) found.scanned |= only_axis(graph.course_of(n).axis);
            if (n >= graph.arguments) continue;
            input_need& need = found.inputs[n];
            need.points = as_any_box(work.regions.needed(n));
            for (int axis = 0; axis < loop::rank; ++axis) {
                need.names[axis] = name_of_axis<loop>(axis, graph.nodes[n].location);
                need.below[axis] = -reach.read[n].lo[axis];
                need.above[axis] = reach.read[n].hi[axis];
            }
        }
        if constexpr (on_mesh<loop>) found.links = count_links(reach, graph.mesh_axis, typename mesh_in<loop>::roles{});
    }

    template <class Job>
    static void reduce(surveyor<Memory> const& executor, Job const& work, auto const&) {
        run(executor, work);
    }

    static void run_columns(surveyor<Memory> const&, auto const&, call_site) {}

private:
    template <class... Roles>
    static constexpr int count_links(auto const& reach, int axis, mp::mp_list<Roles...>) {
        int links = 0;
        int n = 0;
        ((links = greater(links, reach.read[n].any ? reach.read[n].hi[axis] + int{Roles::is_table} : 0), ++n), ...);
        return links;
    }
};

}  // namespace isotach::detail
