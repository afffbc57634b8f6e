// An account of one run's plan, as plain values that no longer depend on the program's type.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/kernel/hinted.hpp>
#include <isotach/plan/program_plan.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <vector>

namespace isotach::detail {

struct plan_account {
    /// The offsets along each axis, with both ends included. It is empty for what is never read.
    using offsets = std::vector<interval<int>>;

    struct input {
        std::string name;
        offsets reach;
        bool is_number;
    };

    struct stage {
        std::string name;
        call_site site;
        int cost;
        scan_order scanning;
        offsets reach;
        std::vector<int> inputs, stages;  // That it reads.
        placement hint = placement::open;
        obstacle in_the_way = obstacle::none;
        axis_set held_axes = 0;
        int host_values = 0;
        std::vector<int> unused{};  // Its results that nothing reads, from 0.
    };

    struct placed {
        int stage;
        placement where;
    };

    struct kernel {
        std::vector<placed> stages;
        int launch;
        int sliding_axis = -1;
        bool has_planes = false;
        scan_order scanning;
        double bytes = 0, arithmetic = 0;  // For a point.
    };

    /// An output is a stage's result, an input, or neither.
    struct output {
        int stage, input;
    };

    bool is_column_kernel = false;  // If so, there is nothing else.
    call_site site{};
    std::vector<std::string> dimensions;
    int mesh_axis = -1;  // Along which offsets count the links to a neighbour.
    std::vector<index> sizes;
    std::vector<input> inputs;
    std::vector<stage> stages;  // In the program's order, with those that nothing reads.
    std::vector<output> outputs;
    std::vector<kernel> kernels;
    double min_bytes = 0;  // For a point, if each argument moved once.
    index temporary_bytes = 0;
};

/// Fills in an account from a graph.
template <class Graph>
class accountant {
public:
    accountant(Graph const& graph, reaches<Graph> const& reach, plan_request<Graph> const& request,
               plan_account& account)
        : graph_(graph), reach_(reach), request_(request), account_(account) {}

    void add_program(char const* const* names) const {
        for (int node = 0; node < Graph::size; ++node) {
            if (node < Graph::arguments) {
                account_.inputs.push_back(
                    {names[node] != nullptr ? names[node] : "", listed(reach_.read[node]), request_.bytes[node] == 0});
                if (reach_.is_read(node)) account_.min_bytes += request_.bytes[node];
            }
            if (graph_.is_stage(node)) account_.stages.push_back(stage_at(node));
        }
        for (int const result : graph_.results) {
            account_.outputs.push_back(source_of(result));
            account_.min_bytes += request_.bytes[result];
        }
    }

    void add_kernels(fusion_plan<Graph> const& fusion, groups<Graph> const& launches) const {
        for (int number = 0; number < fusion.kernel_count; ++number) {
            auto const io = launches.io_of(graph_, reach_, fusion, number);
            plan_account::kernel added{{},
                                       launches.of[number],
                                       io.slides ? fusion.row_axis : -1,
                                       io.slides && fusion.has_planes,
                                       io.scanning,
                                       0,
                                       fusion.arithmetic(number)};
            for (int n = io.computed.count - 1; n >= 0; --n)
                if (int const node = io.computed[n]; graph_.is_stage(node))
                    added.stages.push_back({graph_.stages_before(node), fusion.placement_of(node, number)});
            auto const count = [&](int node) { added.bytes += launches.is_private[node] ? 0 : request_.bytes[node]; };
            for (int n = 0; n < io.targets.count; ++n) count(io.targets[n]);
            for (int n = 0; n < io.loaded.count; ++n)
                if (graph_.nodes[io.loaded[n]].kind != node_kind::level) count(io.loaded[n]);
            account_.kernels.push_back(added);
        }
    }

    void add_hints(placement const* hints, obstacle const* obstacles) const {
        for (int node = 0; node < Graph::size; ++node) {
            if (!graph_.is_stage(node)) continue;
            plan_account::stage& stage = account_.stages[graph_.stages_before(node)];
            stage.hint = hints[node];
            stage.in_the_way = obstacles[node];
        }
    }

    /// For a backend that has no planner.
    void add_kernel_for_each_stage() const {
        for (int node = 0; node < Graph::size; ++node) {
            if (!graph_.is_stage(node) || !reach_.is_computed(node)) continue;
            auto const& body = graph_.body(node);
            double bytes = request_.stage_bytes(graph_, node);
            for (int n = 0; n < body.arity; ++n)
                if (body.inputs[n].is_read()) bytes += request_.bytes[graph_.input(node, n)];
            add_launch({{graph_.stages_before(node), placement::stored}}, graph_.scan_order_of(node), bytes, body.cost);
        }
        double copied = 0;
        for (int const result : graph_.results) copied += 2 * request_.bytes[result];
        add_launch({}, {}, copied, 0);
    }

private:
    static plan_account::offsets listed(extent<Graph::rank> const& box) {
        plan_account::offsets all;
        for (int axis = 0; axis < Graph::rank && !box.empty(); ++axis) all.push_back({box.lo[axis], box.last(axis)});
        return all;
    }

    plan_account::output source_of(int node) const {
        auto const& source = graph_.nodes[graph_.underlying(node)];
        return {source.kind == node_kind::stage ? graph_.stages_before(source.stage) : -1,
                source.kind == node_kind::argument ? source.stage : -1};
    }

    plan_account::stage stage_at(int node) const {
        auto const& body = graph_.body(node);
        plan_account::stage result{graph_.nodes[node].name,
                                   graph_.nodes[node].site,
                                   body.cost,
                                   graph_.scan_order_of(node),
                                   listed(reach_.computed[node]),
                                   {},
                                   {}};
        result.held_axes = graph_.nodes[node].held_axes;
        for (int n = node + 1; n < Graph::size && !graph_.is_stage(n); ++n)
            if (graph_.nodes[n].kind == node_kind::unused) result.unused.push_back(graph_.nodes[n].component);
        for (int n = 0; n < body.arity; ++n) {
            if (graph_.nodes[graph_.input(node, n)].kind == node_kind::uniform) ++result.host_values;
            auto const [stage, input] = source_of(graph_.input(node, n));
            if (body.inputs[n].is_read() && stage >= 0) result.stages.push_back(stage);
            if (body.inputs[n].is_read() && input >= 0) result.inputs.push_back(input);
        }
        return result;
    }

    void add_launch(std::vector<plan_account::placed> const& stages, scan_order scanning, double bytes,
                    double cost) const {
        account_.kernels.push_back(
            {stages, static_cast<int>(account_.kernels.size()), -1, false, scanning, bytes, cost});
    }

    Graph const& graph_;
    reaches<Graph> const& reach_;
    plan_request<Graph> const& request_;
    plan_account& account_;
};

}  // namespace isotach::detail
