// Cutting a program into kernels, from the last to the first. Only the last kernel writes outputs, so every read sees
// the values from before the run.
#pragma once

#include <isotach/plan/draft.hpp>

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
    int best = 1;
    for (int axis = 2; axis < Graph::rank; ++axis)
        if (spread[axis] > spread[best]) best = axis;
    return best;
}

template <class Graph>
struct partition {
    int row_axis;
    int kernel_count = 0;
    int kernel_of[Graph::size]{};  // For each stage, the kernel that stores it, in order of execution.
    double time = 0;               // For a point, by the cost model.
    bool is_at_floor = false;      // Whether it is one kernel that is bound by memory, which no plan can beat.
    bool repeats_nothing = false;  // Whether it is one kernel that computes no point twice.

    /// Without `slides`, no kernel has windows.
    constexpr partition(Graph const& graph, reaches<Graph> const& reach, cost_model model,
                        plan_request<Graph> const& request, bool slides)
        : row_axis(choose_row_axis(graph, reach)) {
        planning_problem<Graph> const problem{graph, reach, request, model, row_axis};
        for (int& kernel : kernel_of) kernel = not_stored;
        for (int last = Graph::size - 1; last >= 0; ++kernel_count) {
            if (slides && (kernel_count > 0 || !model.reduces)) {
                if (kernel_draft const draft(problem, kernel_of, kernel_count, last, true); draft.window_count > 0) {
                    last = adopt(draft, model);
                    continue;
                }
            }
            last = adopt(kernel_draft(problem, kernel_of, kernel_count, last, false), model);
        }
        for (int& kernel : kernel_of)
            if (kernel != not_stored) kernel = kernel_count - 1 - kernel;
    }

    constexpr bool is_stored(int stage) const { return kernel_of[stage] != not_stored; }

    /// Whether a kernel slides along its rows. It may, if its windows have all become stored, have none.
    constexpr bool slides(int kernel) const { return sliding_.has(kernel_count - 1 - kernel); }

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
    constexpr int adopt(kernel_draft<Graph> const& draft, cost_model const& model) {
        for (int node = 0; node < Graph::size; ++node) kernel_of[node] = draft.kernel_of[node];
        windows_[kernel_count] = draft.windows;
        arithmetic_[kernel_count] = draft.operations();
        if (draft.window_count > 0) sliding_.insert(kernel_count);
        time += draft.work.time(model);
        is_at_floor = kernel_count == 0 && 2 * draft.work.arithmetic <= draft.work.traffic(model);
        repeats_nothing = kernel_count == 0 && !draft.repeats;
        return draft.next;
    }

    // From the last kernel to the first.
    node_set<Graph::size> windows_[Graph::size + 1];
    node_set<Graph::size + 1> sliding_;
    double arithmetic_[Graph::size + 1]{};
};

}  // namespace isotach::detail
