// Cutting a program into kernels, from the last to the first. Only the last kernel writes outputs, so every read sees
// the values from before the run.
#pragma once

#include <isotach/plan/column_blocks.hpp>
#include <isotach/plan/fusion_candidate.hpp>
#include <isotach/plan/min_cut.hpp>

#include <cstdint>

namespace isotach::detail {

/// One of the ways to go about a fusion plan. The planner tries those that could differ, and takes the fastest.
struct strategy {
    bool slides = false;  // Whether kernels can have windows.
    bool ends_at_min_cuts = false;
};

template <class Graph>
struct fusion_plan : tile_axes {
    int kernel_count = 0;
    int kernel_of[Graph::size]{};       // For each stage, the kernel that stores it, in order of execution.
    obstacle obstacles[Graph::size]{};  // They mean something only where a hint is not met.
    double time = 0;                    // For a point, by the cost model.
    bool is_final = false;  // Whether it is one kernel that is bound by memory or repeats nothing, as no other beats.
    bool may_gain_by_cut = true;  // False if it is one kernel, which the best of two could not beat.
    bool has_min_cut = false;     // Whether a kernel could end at one.
    bool has_planes = false;      // Whether its windows are of that kind.
    int hinted_windows = 0;       // How many it has of those that hints ask for.

    /// No kernel is planned yet.
    constexpr fusion_plan(Graph const& graph, reaches<Graph> const& reach) : tile_axes(graph, reach) {
        for (int& kernel : kernel_of) kernel = not_stored;
    }

    /// With more kernels, until these have passed as many `nodes`. Only a complete fusion plan can be asked about them.
    constexpr fusion_plan extended(Graph const& graph, reaches<Graph> const& reach, cost_model model,
                                   plan_request<Graph> const& request, strategy tactics,
                                   int nodes = Graph::size) const {
        if (graph.mesh_axis >= 0) model.read_cost = model.mesh_read_cost;
        int const block_axis = block_scan_axis(graph, reach, model);
        if (block_axis >= 0 && model.block_store_cost > 0) model.store_cost = model.block_store_cost;
        planning_problem<Graph> const problem{axes(), graph, reach, request, model, block_axis};
        fusion_plan next = *this;
        for (; !next.is_complete() && next.last_ > last_ - nodes; ++next.kernel_count)
            next.last_ = next.add_kernel(problem, tactics);
        for (int& kernel : next.kernel_of)
            if (kernel >= 0 && next.is_complete()) kernel = next.kernel_count - 1 - kernel;
        return next;
    }

    constexpr tile_axes const& axes() const { return *this; }

    constexpr bool is_complete() const { return last_ < 0; }

    constexpr bool is_stored(int stage) const { return kernel_of[stage] != not_stored; }

    constexpr bool is_windowed(int stage, int kernel) const {
        return !is_stored(stage) && windows_[kernel_count - 1 - kernel].has(stage);
    }

    /// In any kernel.
    constexpr bool has_window(int stage) const {
        bool found = false;
        for (int kernel = 0; kernel < kernel_count; ++kernel) found |= is_windowed(stage, kernel);
        return found;
    }

    /// Of a stage that the kernel computes.
    constexpr placement placement_of(int stage, int kernel) const {
        return is_stored(stage)             ? placement::stored
               : is_windowed(stage, kernel) ? placement::windowed
                                            : placement::inlined;
    }

    /// The additions that a kernel spends on a point, in a typical register tile.
    constexpr double arithmetic(int kernel) const { return arithmetic_[kernel_count - 1 - kernel]; }

    /// Equal for fusion plans of one graph that give the same kernels.
    constexpr std::uint64_t fingerprint() const {
        std::uint64_t code = empty_hash;
        for (int const kernel : kernel_of) code = hashed(code, kernel + 1);
        for (int kernel = 0; kernel < kernel_count; ++kernel)
            for (std::uint64_t const word : windows_[kernel].bits) code = hashed(hashed(code, word >> 32), word);
        return has_planes ? hashed(code, 1) : code;
    }

private:
    /// Plans the next kernel, and returns the last stage that it leaves for earlier ones.
    constexpr int add_kernel(planning_problem<Graph> const& problem, strategy tactics) {
        bool const slides = tactics.slides && problem.graph.mesh_axis < 0 && problem.block_axis != row_axis &&
                            (kernel_count > 0 || !problem.model.reduces);
        return settle(problem, tactics, {kernel_count, 0, last_, slides});
    }

    /// Tries again on other terms, while the candidate shows that those suit the kernel better.
    constexpr int settle(planning_problem<Graph> const& problem, strategy tactics, candidate_terms const terms) {
        fusion_candidate const candidate(problem, kernel_of, terms);
        for (int node = 0; node < Graph::size; ++node)
            if (obstacles[node] == obstacle::none) obstacles[node] = candidate.obstacles[node];
        candidate_terms other = terms;
        other.slides = false;
        if (terms.slides && candidate.window_count == 0) return settle(problem, tactics, other);
        if (candidate.followed.axis >= 0 && terms.scan_axis < 0) {
            other.scan_axis = candidate.followed.axis;
            fusion_candidate const scanning(problem, kernel_of, other);
            return adopt(scanning.followed == candidate.followed ? scanning : candidate, problem);
        }
        if (int const min_cut = terms.first == 0 ? min_cut_of(problem, candidate) : 0; min_cut > 0) {
            has_min_cut = true;
            if (tactics.ends_at_min_cuts)
                return settle(problem, tactics, {terms.number, min_cut, terms.last, terms.slides});
        }
        if (terms.slides && candidate.hinted_windows == 0) {
            fusion_candidate const in_tiles(problem, kernel_of, other);
            if (in_tiles.computed == candidate.computed && in_tiles.time() <= candidate.time())
                return adopt(in_tiles, problem);
        }
        return adopt(candidate, problem);
    }

    constexpr int adopt(fusion_candidate<Graph> const& candidate, planning_problem<Graph> const& problem) {
        for (int node = 0; node < Graph::size; ++node) kernel_of[node] = candidate.kernel_of[node];
        windows_[kernel_count] = candidate.windows;
        arithmetic_[kernel_count] = candidate.work.operations;
        has_planes |= candidate.window_count > 0 && problem.model.windows.kind == window_kind::planes;
        hinted_windows += candidate.hinted_windows;
        time += candidate.time();
        bool const is_alone = kernel_count == 0 && candidate.next < 0;
        is_final = is_alone && (!candidate.repeats || time <= 1.2 * candidate.work.traffic(problem.model));
        workload cut{.argument_bytes = candidate.work.argument_bytes,
                     .temporary_bytes = 2 * sizeof(double) * problem.request.real_size};
        for (int node = 0; node < Graph::size && is_alone; ++node)
            if (candidate.computed.has(node)) cut.operations += problem.graph.body(node).cost;
        may_gain_by_cut = !is_alone || cut.time(problem.model, problem.request.real_size) < time;
        return candidate.next;
    }

    int last_ = Graph::size - 1;  // The node with which the next kernel ends.
    // From the last kernel to the first.
    node_set<Graph::size> windows_[Graph::size + 1];
    double arithmetic_[Graph::size + 1]{};
};

}  // namespace isotach::detail
