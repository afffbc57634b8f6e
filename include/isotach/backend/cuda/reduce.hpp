// Reductions and prefixes on a GPU. Workers reduce a segment each, and a second
// launch merges each bin's segments in order. A prefix then goes through the segments again, each from the total of
// those before it. No result depends on timing, so it repeats from run to run.
#pragma once

#include <isotach/backend/cuda/run.hpp>
#include <isotach/backend/cuda/segment_layout.hpp>
#include <isotach/backend/cuda/segments.hpp>
#include <isotach/backend/cuda/warp.hpp>
#include <isotach/kernel/reduction.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

/// For each multiprocessor: few enough to be resident at once, so that no second wave trails (NVIDIA H200).
inline constexpr int reducing_threads = 1024;

/// A thread block merges one bin's segments. For a prefix, it leaves each with the total of those before it.
template <class Layout, class Reduction>
struct merge_task {
    static constexpr char const* what = Reduction::is_prefix ? "a prefix" : "a reduction";
    static constexpr int max_threads = 512, min_blocks = 0;
    static constexpr int preferred_threads = max_threads;
    using state = typename Reduction::state;

    Layout layout;
    Reduction task;
    state* partials;
    std::int64_t* spilled;

    __device__ __forceinline__ void operator()(std::uint32_t bin) const {
        using reducers = typename Reduction::reducers;
        __shared__ alignas(state) std::byte on_chip[max_threads / warp_lanes * sizeof(state)];
        auto* const of_warps = reinterpret_cast<state*>(on_chip);
        long_sum const spill{spilled + index{bin} * reducers::spill_words, true};
        auto const partial = [&](int segment) -> state& { return partials[index{segment} * layout.bins.count + bin]; };
        int const thread = threadIdx.x;
        int const threads = blockDim.x;
        int const share = ceil_divide(layout.segments, threads);
        // Where the order is free, neighbouring threads read neighbouring states.
        constexpr bool in_order = reducers::ordered || Reduction::is_prefix;
        int const first = in_order ? thread * share : thread;
        int const end = in_order ? min_of(first + share, layout.segments) : layout.segments;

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
            if (thread == 0) task.write(layout.point_of(layout.bins.work_item(bin), {}), total, spill);
        }
    }
};

template <class Kernel, class Arguments, class Reduction>
void launch_reduction(gpu_call const& call, bound_kernel<Kernel, Arguments> const& work, Reduction const& task,
                      box<Arguments::rank> const& points) {
    using state = typename Reduction::state;
    using bound_type = bound_kernel<Kernel, Arguments>;
    constexpr int words = Reduction::reducers::spill_words;
    constexpr int lanes = has_axis(Reduction::kept, 0) ? 1 : warp_lanes;
    constexpr bool vectors = lanes > 1 && Arguments::padded && !Reduction::is_prefix;
    using shaped = tiled_kernel<Kernel, vectors ? vector_bytes / widest_element<Arguments> : 1, 1, 0, 0>;
    using layout_type = segment_layout<Arguments::rank, Reduction::kept, lanes, shaped::width>;
    index const filling = index{call.limits.multiprocessors} * reducing_threads;
    layout_type const layout(points, Reduction::reducers::ordered || Reduction::is_prefix, filling);

    bool const merges = layout.segments > 1 || words > 0;
    index const spill_bytes = index{layout.bins.count} * words * 8;
    auto const scratch = call.borrow(merges ? spill_bytes + layout.workers() * index{sizeof(state)} : 0);
    auto* const spilled = reinterpret_cast<std::int64_t*>(scratch.data());
    auto* const partials = reinterpret_cast<state*>(scratch.data() + spill_bytes);
    if constexpr (words > 0)
        check_cuda(cudaMemsetAsync(spilled, 0, spill_bytes, call.stream), "clear a sum", call.site);

    if (merges || !Reduction::is_prefix)
        segment_task<shaped, lanes, false, layout_type, bound_type, Reduction>{
            .layout = layout, .work = work, .task = task, .partials = partials, .spilled = spilled}
            .launch(call, filling);
    if (merges) {
        using merge = merge_task<layout_type, Reduction>;
        int const threads = min_of(ceil_divide(layout.segments, 4 * warp_lanes) * warp_lanes, merge::max_threads);
        launcher<merge>(call, index{layout.bins.count} * threads, threads).run({layout, task, partials, spilled});
    }
    if constexpr (Reduction::is_prefix)
        segment_task<shaped, lanes, true, layout_type, bound_type, Reduction>{
            .layout = layout, .work = work, .task = task, .partials = partials, .spilled = spilled}
            .launch(call, filling);
}

template <class Job, class Reduction>
void reduce_on_gpu(gpu_call const& call, Job const& work, Reduction const& task) {
    using kernels_type = kernel_sequence<Job, reducing<gpu>>;
    kernels_type const kernels(work, work.bounds());
    gpu_temporaries const scratch(call, kernels);
    kernels.template for_each_group<kernels_type::group_count - 1>(work.regions, scratch.data(),
                                                                   group_launcher{call, work.tile});
    auto const last = kernels.last_pass(work.regions, scratch.data());
    // This bounds the threads of a launch, and the memory of exact sums.
    constexpr double max_bins = Reduction::reducers::spill_words > 0 ? 1 << 16 : 1 << 24;
    for_each_part(task.bins_in(work.bounds()), min_of(max_bins, call.max_points()), [&](box<Job::rank> const& bins) {
        launch_reduction(call, last, task, task.across(bins, work.bounds()));
    });
}

}  // namespace isotach::detail
