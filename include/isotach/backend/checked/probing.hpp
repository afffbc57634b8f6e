// A backend's probes in one job: which nodes they watch, and those nodes' values and taints as raw arrays.
// A program that names no stage compiles only the refusal.
#pragma once

#include <isotach/backend/checked/probe.hpp>
#include <isotach/backend/checked/taint.hpp>
#include <isotach/core/structure.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/sid/lookup_cursor.hpp>
#include <isotach/transform/variation.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The number that an element holds. A weak one is a value round it.
template <class Element>
struct plain_element : std::type_identity<Element> {};
template <class T, class Lanes>
struct plain_element<value<T, Lanes>> : std::type_identity<typename value<T, Lanes>::storage> {};

template <class Job>
class job_probes {
    using program = typename Job::program;
    static constexpr int rank = Job::rank;
    static constexpr auto const& graph = program::graph;
    static constexpr bool has_names = [] {
        for (int n = 0; n < graph.size; ++n)
            if (graph.is_stage(n) && *graph.nodes[n].name != '\0') return true;
        return false;
    }();

public:
    /// Refuses unless all of the probes fit the job.
    job_probes(Job const& work, probe_list const& probes) : work_(work), probes_(probes) {
        if constexpr (has_names) {
            for (int n = 0; n < probes.count; ++n) nodes_[n] = checked_node(probes.each[n]);
        } else if (probes.count > 0) {
            probes.each[0].refuse_absent("", work.site);
        }
    }

    /// For a stage that has been computed. Its results are the first members of `arguments`.
    template <int Stage, class Backend, class Arguments>
    void fill(Backend const& executor, Arguments const& arguments, taints<rank> const* behind) const {
        for_each_number(results_of<typename program::program_graph_type, Stage>{}, [&](auto result) {
            auto const& member = item<result>(arguments.members);
            for (int n = 0; n < probes_.count; ++n)
                if (nodes_[n] == Stage + result)
                    fill_one<plain<std::remove_cvref_t<decltype(*member.cursor)>>>(
                        executor, n, raw(member.cursor, member.stride_values(), arguments.where.box), behind[result]);
        });
    }

private:
    template <class Element>
    using plain = typename plain_element<Element>::type;

    template <class... Elements>
    static element_format format_of(int node, mp::mp_list<Elements...>) {
        element_format const all[] = {element_format::of<plain<Elements>>()...};
        return all[node];
    }

    template <int Rank>
    static box<max_dimensions> widened_box(box<Rank> const& points) {
        box<max_dimensions> all{{}, any_point::all(1)};
        for (int axis = 0; axis < Rank; ++axis) all = all.with(axis, points.lo[axis], points.hi[axis]);
        return all;
    }

    /// `first` is the element at the lower corner of `points`.
    template <class T, int Rank>
    static raw_array raw(T const* first, point<Rank> const& strides, box<Rank> const& points) {
        raw_array made{reinterpret_cast<std::byte*>(const_cast<T*>(first)), {number_kind::truth, sizeof(T)}, Rank};
        made.bounds = widened_box(points);
        for (int axis = 0; axis < Rank; ++axis)
            if (points.size(axis) > 1) made.strides[axis] = strides[axis] * index{sizeof(T)};
        return made;
    }

    box<max_dimensions> points_of(int node) const {
        if constexpr (Job::regions_type::is_position_dependent)
            return widened_box(work_.regions.valid(node));
        else
            return widened_box(work_.regions.needed(node));
    }

    struct axis_names {
        char const* of[rank + 1]{};

        explicit axis_names(int node) {
            for (int axis = 0; axis < rank; ++axis)
                of[axis] = name_of_axis<typename Job::domain_type>(axis, graph.nodes[node].location);
        }
    };

    /// The member's cursor is at the lower corner of `points`.
    template <class Member>
    void require_apart(stage_probe const& probe, Member const& member, box<rank> const& points) const {
        auto const& cursor = member.cursor;
        if constexpr (std::is_pointer_v<typename Member::cursor_type>) {
            probe.require_apart(raw(cursor, member.stride_values(), points), {}, work_.site);
        } else if constexpr (constexpr int axis = block_axis_of<Member>; axis >= 0) {
            for (box<rank> part = points; part.lo[axis] < points.hi[axis]; part.lo[axis] = part.hi[axis]) {
                Member const here = member.moved_by(part.lo - points.lo);
                part.hi[axis] = min_of(points.hi[axis], part.lo[axis] + here.cursor.left_in_block());
                require_apart(probe, within_block(here), part);
            }
        } else if constexpr (is_lookup_cursor<typename Member::cursor_type>) {
            if constexpr (std::is_pointer_v<decltype(cursor.first)>)
                probe.require_apart(raw(cursor.first, member.stride_values(), points),
                                    raw(cursor.first, cursor.strides, cursor.indices), work_.site);
        }
    }

    [[gnu::cold]] int checked_node(stage_probe const& probe) const {
        int const node = probe.find_in(graph, work_.site);
        if (!reaches_of<typename program::program_graph_type>.is_computed(node))
            refuse(work_.site,
                   "that result of the stage \"%s\" cannot be probed: nothing uses it, so it is not computed",
                   probe.stage);
        axis_set axes[Job::outputs + graph.arguments + 1]{};
        int n = 0;
        auto const note = [&](auto const& member) {
            box<rank> const touched =
                n < Job::outputs ? work_.regions.output(n) : work_.regions.needed(n - Job::outputs);
            if (!touched.empty()) require_apart(probe, member.moved_by(touched.lo - work_.bounds().lo), touched);
            axes[n++] = member.axes;
        };
        work_.arguments.members.unpack([&](auto const&... each) { return (note(each), ..., 0); });
        probe.require_fit(format_of(node, typename program::elements{}), axis_names(node).of, points_of(node),
                          variation(graph, axes + Job::outputs).of[node], work_.site);
        return node;
    }

    template <class T, class Backend>
    void fill_one(Backend const& executor, int n, raw_array const& values, taints<rank> const& behind) const {
        fill_probe<T>(executor, probes_.each[n], values,
                      raw(behind.first, behind.strides, work_.regions.needed(nodes_[n])), axis_names(nodes_[n]).of,
                      points_of(nodes_[n]), work_.site);
    }

    Job const& work_;
    probe_list const& probes_;
    int nodes_[probe_list::most]{};
};

}  // namespace isotach::detail
