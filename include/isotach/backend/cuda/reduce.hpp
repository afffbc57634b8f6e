// Reductions and prefixes on a GPU. Teams reduce a segment each, and a second
// launch merges each cell's segments in order. A prefix then goes through the segments again, each from the total of
// those before it. No result depends on timing, so it repeats from run to run.
#pragma once

#include <isotach/backend/cuda/run.hpp>
#include <isotach/backend/cuda/segments.hpp>
#include <isotach/backend/cuda/teams.hpp>
#include <isotach/backend/cuda/warp.hpp>
#include <isotach/kernel/reduction.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

/// For each multiprocessor: few enough to be resident at once, so that no second wave trails (NVIDIA H200).
inline constexpr int reducing_threads = 1024;

/// A thread block merges one cell's segments. For a prefix, it leaves each with the total of those before it.
template <class Layout, class Reduction>
struct merge_task {
    static constexpr char const* what = Reduction::is_prefix ? "a prefix" : "a reduction";
    static constexpr int most_threads = 512, least_blocks = 0;
    static constexpr int preferred_block = most_threads;
    using state = typename Reduction::state;

    Layout layout;
    Reduction task;
    state* partials;
    std::int64_t* spilled;

    __device__ __forceinline__ void operator()(std::uint32_t cell) const {
        using reducers = typename Reduction::reducers;
        __shared__ alignas(state) std::byte on_chip[most_threads / warp_lanes * sizeof(state)];
        auto* const of_warps = reinterpret_cast<state*>(on_chip);
        long_sum const spill{spilled + index{cell} * reducers::spill_words, true};
        auto const partial = [&](int segment) -> state& {
            return partials[index{segment} * layout.cells.count + cell];
        };
        int const thread = threadIdx.x;
        int const threads = blockDim.x;
        int const share = ceil_divide(layout.segments, threads);
        // Where the order is free, neighbouring threads read neighbouring states.
        constexpr bool in_order = reducers::ordered || Reduction::is_prefix;
        int const first = in_order ? thread * share : thread;
        int const end = in_order ? lesser(first + share, layout.segments) : layout.segments;

        state own = reducers::start();
#pragma unroll 8
        for (int segment = first; segment < end; segment += in_order ? 1 : threads)
            reducers::merge(own, partial(segment), {spill});
        state const warp = warp_total<reducers>(own, spill);
        if (own_lane() == 0) of_warps[thread / warp_lanes] = warp;
        __syncthreads();

        if constexpr (Reduction::is_prefix) {
            state before = reducers::start();
            for (int n = 0; n < thread / warp_lanes; ++n) reducers::merge(before, of_warps[n], {});
            state total = warp_prefix<reducers>(before, own);
            for (int segment = first; segment < end; ++segment)
                reducers::merge(total, std::exchange(partial(segment), total), {});
        } else if (thread < warp_lanes) {
            state const total =
                warp_total<reducers>(thread < threads / warp_lanes ? of_warps[thread] : reducers::start(), spill);
            if constexpr (reducers::spill_words > 0) {
                __threadfence();
                __syncwarp();
            }
            if (thread == 0) task.write(layout.point_of(layout.cells.cell(cell), {}), total, spill);
        }
    }
};

template <class Kernel, class Arguments, class Reduction>
void launch_reduction(gpu_call const& call, pass<Kernel, Arguments> const& work, Reduction const& task,
                      box<Arguments::rank> const& points) {
    using state = typename Reduction::state;
    using pass_type = pass<Kernel, Arguments>;
    constexpr int words = Reduction::reducers::spill_words;
    constexpr int lanes = has_axis(Reduction::kept, 0) ? 1 : warp_lanes;
    constexpr bool vectors = lanes > 1 && Arguments::roomy && !Reduction::is_prefix;
    using shaped = blocked<Kernel, vectors ? vector_bytes / widest_element<Arguments> : 1, 1, 0, 0>;
    using layout_type = team_layout<Arguments::rank, Reduction::kept, lanes, shaped::columns>;
    index const filling = index{call.limits.multiprocessors} * reducing_threads;
    layout_type const layout(points, Reduction::reducers::ordered || Reduction::is_prefix, filling);

    bool const merges = layout.segments > 1 || words > 0;
    index const spill_bytes = index{layout.cells.count} * words * 8;
    auto const scratch = call.borrow(merges ? spill_bytes + layout.teams() * index{sizeof(state)} : 0);
    auto* const spilled = reinterpret_cast<std::int64_t*>(scratch.data());
    auto* const partials = reinterpret_cast<state*>(scratch.data() + spill_bytes);
    if constexpr (words > 0)
        check_cuda(cudaMemsetAsync(spilled, 0, spill_bytes, call.stream), "clear a sum", call.site);

    if (merges || !Reduction::is_prefix)
        segment_task<shaped, lanes, false, layout_type, pass_type, Reduction>{
            .layout = layout, .work = work, .task = task, .partials = partials, .spilled = spilled}
            .launch(call, filling);
    if (merges) {
        using merge = merge_task<layout_type, Reduction>;
        int const threads = lesser(ceil_divide(layout.segments, 4 * warp_lanes) * warp_lanes, merge::most_threads);
        launcher<merge>(call, index{layout.cells.count} * threads, threads).run({layout, task, partials, spilled});
    }
    if constexpr (Reduction::is_prefix)
        segment_task<shaped, lanes, true, layout_type, pass_type, Reduction>{
            .layout = layout, .work = work, .task = task, .partials = partials, .spilled = spilled}
            .launch(call, filling);
}

template <class Job, class Reduction>
void reduce_on_gpu(gpu_call const& call, Job const& work, Reduction const& task) {
    using kernels_type = fused<Job, reducing<gpu>>;
    kernels_type const kernels(work, work.bounds());
    gpu_temporaries const scratch(call, kernels);
    kernels.template for_each_group<kernels_type::group_count - 1>(work.regions, scratch.data(),
                                                                   group_launcher{call, work.tile});
    auto const last = kernels.last_pass(work.regions, scratch.data());
    // This bounds the threads of a launch, and the memory of exact sums.
    constexpr double most_cells = Reduction::reducers::spill_words > 0 ? 1 << 16 : 1 << 24;
    for_each_part(
        task.cells_in(work.bounds()), lesser(most_cells, call.most_points()),
        [&](box<Job::rank> const& cells) { launch_reduction(call, last, task, task.across(cells, work.bounds())); });
}

}  // namespace isotach::detail
