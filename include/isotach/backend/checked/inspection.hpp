// The inspection of a run or a reduction. It computes the stages one by one into scratch, and writes no output. If a
// fault has reached a result, it computes them again to describe that one, and refuses.
#pragma once

#include <isotach/backend/checked/probing.hpp>
#include <isotach/backend/checked/stage_watch.hpp>
#include <isotach/core/message.hpp>

#include <string>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A fault in a stage, with the names that its message needs.
struct stage_report {
    data_fault found;
    std::string stage, field;
    axis_set stage_axes, field_axes;
    char const* stage_dimensions[max_dimensions + 1]{};
    char const* dimensions[max_dimensions + 1]{};  // Of the field. They differ on a mesh.

    [[noreturn, gnu::cold]] void raise(call_site site) const {
        std::string const start = stage + ", at " + spell_point(found.computing, stage_dimensions, stage_axes) + ", ";
        std::string const read = start + "reads " + field + " at " + spell_point(found.element, dimensions, field_axes);
        if (found.kind == fault_kind::out_of_range)
            refuse(site, "%s, but its bounded offset allows only [%lld, %lld) along %s", read.c_str(),
                   static_cast<long long>(found.lo), static_cast<long long>(found.hi), dimensions[found.axis]);
        if (found.kind == fault_kind::out_of_table)
            refuse(site, "%slooks up the index %lld in %s, outside its [%lld, %lld)", start.c_str(),
                   static_cast<long long>(found.element[0]), field.c_str(), static_cast<long long>(found.lo),
                   static_cast<long long>(found.hi));
        if (found.kind == fault_kind::never_written) refuse(site, "%s, which was never written", read.c_str());
        if (found.kind == fault_kind::reads_non_finite)
            refuse(site, "%s, which holds %s, and its own result is not finite either", read.c_str(),
                   spell_non_finite(found.value));
        refuse(site, "%smakes %s from finite values, as its result %d", start.c_str(), spell_non_finite(found.value),
               found.source + 1);
    }
};

template <class Job, class Backend>
class inspection {
    using program = typename Job::program;
    using domain_type = typename Job::domain_type;
    static constexpr int rank = Job::rank;
    static constexpr auto const& graph = program::graph;

public:
    inspection(Backend const& executor, Job const& work, probe_list const& probes)
        : executor_(executor), work_(work), probes_(work, probes) {}

    [[gnu::cold]] void run(bool stops_at_nan) {
        stagewise const stages(work_);
        double bytes = static_cast<double>(stages.scratch_bytes());
        for (int n = 0; n < graph.size; ++n) bytes += points_of(n) * sizeof(fault_rank);
        auto const scratch =
            allocator<Backend>::borrow(executor_, static_cast<index>(min_of<double>(bytes, largest_index)), work_.site);
        first_taint_ = reinterpret_cast<fault_rank*>(scratch.data() + stages.scratch_bytes());

        shared_record<stage_record, Backend> const record(executor_, work_.site);
        for (settings_ = {record.get(), no_fault, stops_at_nan};;) {
            watch_results(stages.compute(*this, scratch.data()));
            stage_record const outcome = record.read();
            if (outcome.least == no_fault) return;
            if (settings_.wanted != no_fault) report(outcome).raise(work_.site);
            settings_.wanted = outcome.least;
        }
    }

    /// To `stagewise`, this is the backend.
    template <int Stage, class Arguments>
    void for_each(domain_type const& where, stage_visitor<program, Stage, Arguments> const& plain) const {
        watched_stage<program, Stage, Arguments> visitor{
            {plain.arguments, settings_, Stage, {}}, plain.stored, plain.limits, {}};
        for (int n = 0; n < graph.body(Stage).results; ++n) visitor.own[n] = taints_of(Stage + n);
        for (int n = 0; n < graph.body(Stage).arity; ++n)
            if (graph.body(Stage).inputs[n].is_read()) visitor.all.of_inputs[n] = taints_of(graph.input(Stage, n));
        for_each_on(executor_, where, visitor, work_.site);
        if constexpr (*graph.nodes[Stage].name != '\0')
            probes_.template fill<Stage>(executor_, plain.arguments, visitor.own);
    }

private:
    /// Only the results of stages that run have taints.
    double points_of(int node) const {
        return reaches_of<typename program::program_graph_type>.is_computed(node) ? work_.regions.needed(node).volume()
                                                                                  : 0;
    }

    [[gnu::cold]] taints<rank> taints_of(int node) const {
        auto const& described = graph.nodes[node];
        taints<rank> result;
        if (described.is_lookup()) {
            result = taints_of(described.source);
            result.looked_up = described.axis;
        } else if (described.kind == node_kind::level) {
            result = taints_of(described.source);
            if (result.first != nullptr && !work_.regions.needed(node).empty())
                result.first += (level_of(node) - result.corner[described.axis]) * result.strides[described.axis];
            result.strides[described.axis] = 0;
        } else if (described.kind == node_kind::stage) {
            result.first = first_taint_;
            for (int n = 0; n < node; ++n) result.first += static_cast<index>(points_of(n));
            box<rank> const stored = work_.regions.needed(node);
            result.corner = stored.lo;
            for (int axis = 0; axis < rank; ++axis)
                result.strides[axis] = axis == 0 ? 1 : result.strides[axis - 1] * stored.size(axis - 1);
        } else {
            result.of_argument = described.kind == node_kind::argument;
        }
        return result;
    }

    index level_of([[maybe_unused]] int node) const {
        if constexpr (Job::regions_type::is_position_dependent)
            return work_.regions.span(node).lo;
        else
            return 0;
    }

    template <class Results>
    void watch_results(Results const& results) const {
        watched_results<Results> visitor{{results, settings_, graph.size, {}}, {}, {}};
        [&]<int... N>(std::integer_sequence<int, N...>) {
            ((visitor.goes_to_float[N] =
                  std::is_same_v<typename decltype(Job::arguments)::template member_type<N>::element_type, float>),
             ...);
        }(std::make_integer_sequence<int, Job::outputs>{});
        for (int n = 0; n < graph.result_count; ++n) {
            visitor.all.of_inputs[n] = taints_of(graph.results[n]);
            visitor.boxes[n] = work_.regions.output(n);
        }
        for_each_on(executor_, results.where, visitor, work_.site);
    }

    static void name_axes(char const** names, int node) {
        for (int axis = 0; axis < rank; ++axis)
            names[axis] = name_of_axis<domain_type>(axis, graph.nodes[node].location);
    }

    [[gnu::cold]] stage_report report(stage_record const& outcome) const {
        auto const stage = static_cast<int>((outcome.least & ~droppable) >> (point_bits + read_bits));
        axis_set const axes = ~only_axis(on_mesh<domain_type> ? rank - 1 : -1);  // All but that of slots.
        stage_report result{outcome.found, stage == graph.size ? "the program" : spell_stage(graph, stage),
                            "a position or a number", axes, axes};
        name_axes(result.stage_dimensions, stage == graph.size ? graph.results[result.found.source] : stage);
        if (result.found.kind == fault_kind::makes_non_finite) {
            if (stage != graph.size) result.found.source = graph.nodes[stage + result.found.source].component;
            return result;
        }

        int node = stage == graph.size ? graph.results[result.found.source] : graph.input(stage, result.found.source);
        name_axes(result.dimensions, node);
        for (; graph.nodes[node].kind == node_kind::level; node = graph.nodes[node].source)
            if (result.found.kind != fault_kind::out_of_range && result.found.kind != fault_kind::out_of_table &&
                !graph.nodes[node].is_lookup())
                result.found.element[graph.nodes[node].axis] = level_of(node);
        if (graph.nodes[node].kind == node_kind::stage) {
            result.field = "the result of " + spell_stage(graph, graph.nodes[node].stage);
        } else if (graph.nodes[node].kind == node_kind::argument) {
            result.field = label{"input", node + 1, work_.names[node], work_.site.members}.spelled().text;
            result.field_axes = work_.arguments.members.unpack([&](auto const&... each) {
                axis_set const axes[] = {each.axes...};
                return axes[Job::outputs + node];
            });
        }
        return result;
    }

    Backend const& executor_;
    Job const& work_;
    job_probes<Job> probes_;
    watch_settings settings_{};
    fault_rank* first_taint_ = nullptr;
};

}  // namespace isotach::detail
