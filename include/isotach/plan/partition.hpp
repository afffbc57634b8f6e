// Cutting a program into kernels, from the last to the first. Only the last kernel writes outputs, so every read sees
// the values from before the run.
#pragma once

#include <isotach/plan/draft.hpp>
#include <isotach/plan/waist.hpp>

#include <cstdint>

namespace isotach::detail {

/// The axis, other than the first, along which stages read farthest apart: rows along it share the most.
template <class Graph>
constexpr int choose_row_axis(Graph const& graph, reaches<Graph> const& reach) {
    index spread[Graph::rank]{};
    for (int stage = 0; stage < Graph::size; ++stage) {
        if (!graph.is_stage(stage) || !reach.computed[stage].any) continue;
        for (int n = 0; n < graph.body(stage).arity; ++n)
            for (int axis = 1; axis < Graph::rank; ++axis)
                spread[axis] += graph.body(stage).inputs[n].reach.size(axis) - 1;
    }
    // Rows along a mesh share nothing, while others share their neighbours. Its last axis is that of slots.
    int const axes = Graph::rank - (graph.mesh_axis >= 0 ? 1 : 0);
    int best = 1;
    for (int axis = 2; axis < axes; ++axis)
        if (best == graph.mesh_axis || (spread[axis] > spread[best] && axis != graph.mesh_axis)) best = axis;
    return best;
}

/// One of the ways to go about a partition. The planner tries those that could differ, and takes the fastest.
struct strategy {
    bool slides = false;  // Whether kernels can have windows.
    bool ends_at_waists = false;
};

template <class Graph>
struct partition {
    int row_axis;
    int kernel_count = 0;
    int kernel_of[Graph::size]{};  // For each stage, the kernel that stores it, in order of execution.
    double time = 0;               // For a point, by the cost model.
    bool is_final = false;  // Whether it is one kernel that is bound by memory or repeats nothing, as no other beats.
    bool may_gain_by_cut = true;  // False if it is one kernel, which the best of two could not beat.
    bool has_waist = false;       // Whether a kernel could end at one.

    /// No kernel is planned yet.
    constexpr partition(Graph const& graph, reaches<Graph> const& reach) : row_axis(choose_row_axis(graph, reach)) {
        for (int& kernel : kernel_of) kernel = not_stored;
    }

    /// With more kernels, until these have passed as many `nodes`. Only a complete partition can be asked about them.
    constexpr partition extended(Graph const& graph, reaches<Graph> const& reach, cost_model model,
                                 plan_request<Graph> const& request, strategy way, int nodes = Graph::size) const {
        planning_problem<Graph> const problem{graph, reach, request, model, row_axis};
        partition next = *this;
        for (; !next.is_complete() && next.last_ > last_ - nodes; ++next.kernel_count)
            next.last_ = next.add_kernel(problem, way);
        for (int& kernel : next.kernel_of)
            if (kernel >= 0 && next.is_complete()) kernel = next.kernel_count - 1 - kernel;
        return next;
    }

    constexpr bool is_complete() const { return last_ < 0; }

    constexpr bool is_stored(int stage) const { return kernel_of[stage] != not_stored; }

    constexpr bool is_windowed(int stage, int kernel) const {
        return !is_stored(stage) && windows_[kernel_count - 1 - kernel].has(stage);
    }

    /// Of a stage that the kernel computes.
    constexpr placement placement_of(int stage, int kernel) const {
        return is_stored(stage)             ? placement::stored
               : is_windowed(stage, kernel) ? placement::windowed
                                            : placement::inlined;
    }

    /// The additions that a kernel spends on a point, in a typical block.
    constexpr double arithmetic(int kernel) const { return arithmetic_[kernel_count - 1 - kernel]; }

    /// Equal for partitions of one graph that give the same kernels.
    constexpr std::uint64_t fingerprint() const {
        std::uint64_t code = empty_hash;
        for (int const kernel : kernel_of) code = hashed(code, kernel + 1);
        for (int kernel = 0; kernel < kernel_count; ++kernel)
            for (std::uint64_t const word : windows_[kernel].bits) code = hashed(hashed(code, word >> 32), word);
        return code;
    }

private:
    /// Plans the next kernel, and returns the last stage that it leaves for earlier ones.
    constexpr int add_kernel(planning_problem<Graph> const& problem, strategy way) {
        bool const slides = way.slides && problem.graph.mesh_axis < 0 && (kernel_count > 0 || !problem.model.reduces);
        return settle(problem, way, {kernel_count, 0, last_, slides});
    }

    /// Drafts again, on other terms, while the draft shows that they suit it better.
    constexpr int settle(planning_problem<Graph> const& problem, strategy way, draft_terms const terms) {
        kernel_draft const draft(problem, kernel_of, terms);
        draft_terms other = terms;
        other.slides = false;
        if (terms.slides && draft.window_count == 0) return settle(problem, way, other);
        if (draft.followed.axis >= 0 && terms.scan_axis < 0) {
            other.scan_axis = draft.followed.axis;
            kernel_draft const scanning(problem, kernel_of, other);
            return adopt(scanning.followed == draft.followed ? scanning : draft, problem);
        }
        if (int const waist = terms.first == 0 ? waist_of(problem, draft) : 0; waist > 0) {
            has_waist = true;
            if (way.ends_at_waists) return settle(problem, way, {terms.number, waist, terms.last, terms.slides});
        }
        if (terms.slides && !draft.has_wished_window) {
            kernel_draft const in_blocks(problem, kernel_of, other);
            if (in_blocks.computed == draft.computed && in_blocks.time() <= draft.time())
                return adopt(in_blocks, problem);
        }
        return adopt(draft, problem);
    }

    constexpr int adopt(kernel_draft<Graph> const& draft, planning_problem<Graph> const& problem) {
        for (int node = 0; node < Graph::size; ++node) kernel_of[node] = draft.kernel_of[node];
        windows_[kernel_count] = draft.windows;
        arithmetic_[kernel_count] = draft.work.operations;
        time += draft.time();
        bool const is_alone = kernel_count == 0 && draft.next < 0;
        is_final = is_alone && (!draft.repeats || time <= 1.2 * draft.work.traffic(problem.model));
        workload cut{.argument_bytes = draft.work.argument_bytes,
                     .temporary_bytes = 2 * sizeof(double) * problem.request.width};
        for (int node = 0; node < Graph::size && is_alone; ++node)
            if (draft.computed.has(node)) cut.operations += problem.graph.body(node).cost;
        may_gain_by_cut = !is_alone || cut.time(problem.model, problem.request.width) < time;
        return draft.next;
    }

    int last_ = Graph::size - 1;  // The node with which the next kernel ends.
    // From the last kernel to the first.
    node_set<Graph::size> windows_[Graph::size + 1];
    double arithmetic_[Graph::size + 1]{};
};

}  // namespace isotach::detail
