// Reductions and prefixes on a GPU. Teams compute the last kernel in registers and reduce a segment each; a second
// launch merges each cell's segments in order. A prefix then goes through the segments again, each from the total of
// those before it. No result depends on timing, so it repeats from run to run.
#pragma once

#include <isotach/backend/cuda/run.hpp>
#include <isotach/backend/cuda/teams.hpp>
#include <isotach/backend/cuda/warp.hpp>
#include <isotach/kernel/reduction.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

/// The items that a thread loads before it adds the first (NVIDIA H200).
template <class Blocked>
inline constexpr int items_in_flight = Blocked::order.work() <= 32 ? 2 : 1;

/// For each multiprocessor: few enough to be resident at once, so that no second wave trails (NVIDIA H200).
inline constexpr int reducing_threads = 1024;

/// The plain values of every result at each column of the block at `at`.
template <class Blocked, class Kernel, class Arguments, int... Out>
__device__ __forceinline__ auto evaluate_item(pass<Kernel, Arguments> const& work, point<Arguments::rank> const& at,
                                              std::integer_sequence<int, Out...>) {
    using access = thread_access<Blocked::columns, Blocked::row_axis>;
    using one_block = block<Blocked, Arguments, access>;
    auto const cursor = work.arguments.at(at - work.bounds().lo);
    access const thread{1, 0, Blocked::columns};
    typename one_block::placing_type const place(work.fences, at);
    locals<Blocked, one_lane> held;
    carried<Blocked, one_lane> none;
    one_block const item{work.arguments, cursor, thread, place, held, none};
    item.template perform<true, true>();
    local_array<tuple<decltype(item.template result<Out>().values[0].data)...>, Blocked::columns> columns;
    for (int n = 0; n < Blocked::columns; ++n) columns.values[n] = {item.template result<Out>().values[n].data...};
    return columns;
}

/// With `Writes`, the teams write prefixes, from `partials` if there are any. Otherwise they leave their totals there,
/// or write them out.
template <class Blocked, int Lanes, bool Writes, class Layout, class Pass, class Reduction>
__global__ void __launch_bounds__(threads_per_block)
    segment_kernel(__grid_constant__ Layout const layout, __grid_constant__ Pass const work,
                   __grid_constant__ Reduction const task, typename Reduction::state* const partials,
                   std::int64_t* const spilled) {
    using reducers = typename Reduction::reducers;
    using results = std::make_integer_sequence<int, Blocked::target_count>;
    constexpr int words = reducers::spill_words;
    constexpr int in_flight = items_in_flight<Blocked>;
    std::uint32_t const team = (blockIdx.x * threads_per_block + threadIdx.x) / Lanes;
    if (team >= layout.teams()) return;
    int const lane = threadIdx.x % Lanes;
    std::uint32_t const number = team % layout.cells.count;
    auto const cell = layout.cells.cell(number);

    long_sum const cell_spill{spilled + index{number} * words, true};
    long_sum spill = cell_spill;
    if constexpr (words > 0 && Lanes > 1) {
        __shared__ std::int64_t on_chip[threads_per_block / Lanes][words];
        spill.word = on_chip[threadIdx.x / Lanes];
        for (int n = lane; n < words; n += Lanes) spill.word[n] = 0;
        __syncwarp();
    }

    auto total = Writes && partials != nullptr ? partials[team] : reducers::start();
    index const first = team / layout.cells.count * layout.jump;
    index const rounds = lesser(layout.rounds, (layout.items - first + layout.stride - 1) / layout.stride);
    index item = first + lane;
    auto position = layout.position_of(item);
    for (index round = 0; round < rounds; round += in_flight) {
        point<Reduction::rank> points[in_flight];
        decltype(evaluate_item<Blocked>(work, points[0], results{})) values[in_flight];
#pragma unroll
        for (int n = 0; n < in_flight; ++n, layout.advance(position))
            values[n] = evaluate_item<Blocked>(work, points[n] = layout.point_of(cell, position), results{});
#pragma unroll
        for (int n = 0; n < in_flight; ++n, item += layout.stride) {
            constexpr bool by_warp = Lanes > 1 && (Writes || reducers::ordered);
            bool const exists = round + n < rounds && item < layout.items;
            auto own = by_warp ? reducers::start() : total;
#pragma unroll
            for (int column = 0; column < Blocked::columns; ++column) {
                auto at = points[n];
                at[0] += column;
                if (exists && (Blocked::columns == 1 || (at[0] >= task.bounds().lo[0] && at[0] < task.bounds().hi[0])))
                    task.template add<Writes && !by_warp>(at, own, spill, values[n].values[column]);
            }
            if constexpr (!by_warp) {
                total = own;
            } else if constexpr (Writes) {
                auto const without = warp_prefix<reducers>(total, own);
                auto with = without;
                reducers::merge(with, own, {});
                if (exists) task.write_prefix(points[n], without, with);
            } else {
                own = warp_total<reducers>(own, spill);
                if (lane == 0) reducers::merge(total, own, {spill});
            }
        }
    }

    if constexpr (!Writes) {
        if constexpr (Lanes > 1 && !reducers::ordered) total = warp_total<reducers>(total, spill);
        if constexpr (words > 0 && Lanes > 1) {
            __syncwarp();
            for (int n = lane; n < words; n += Lanes) cell_spill.add_to(n, spill.word[n]);
        }
        if (lane != 0) return;
        if (partials != nullptr)
            partials[team] = total;
        else if constexpr (words == 0 && !Reduction::is_prefix)
            task.write(layout.point_of(cell, {}), total);
    }
}

inline constexpr int most_merging_threads = 512;

/// A thread block merges one cell's segments. For a prefix, it leaves each with the total of those before it.
template <class Layout, class Reduction>
__global__ void __launch_bounds__(most_merging_threads)
    merge_kernel(__grid_constant__ Layout const layout, __grid_constant__ Reduction const task,
                 typename Reduction::state* const partials, std::int64_t* const spilled) {
    using reducers = typename Reduction::reducers;
    using state = typename Reduction::state;
    __shared__ alignas(state) std::byte on_chip[most_merging_threads / warp_lanes * sizeof(state)];
    auto* const of_warps = reinterpret_cast<state*>(on_chip);
    long_sum const spill{spilled + index{blockIdx.x} * reducers::spill_words, true};
    auto const partial = [&](int segment) -> state& {
        return partials[index{segment} * layout.cells.count + blockIdx.x];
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
        if (thread == 0) task.write(layout.point_of(layout.cells.cell(blockIdx.x), {}), total, spill);
    }
}

template <class Kernel, class Arguments, class Reduction>
void launch_reduction(pass<Kernel, Arguments> const& work, Reduction const& task, box<Arguments::rank> const& points,
                      cudaStream_t stream, call_site site) {
    using state = typename Reduction::state;
    using pass_type = pass<Kernel, Arguments>;
    constexpr int words = Reduction::reducers::spill_words;
    constexpr int lanes = has_axis(Reduction::kept, 0) ? 1 : warp_lanes;
    constexpr bool vectors = lanes > 1 && Arguments::roomy && !Reduction::is_prefix;
    using shaped = blocked<Kernel, vectors ? vector_bytes / widest_element<Arguments> : 1, 1, 0, 0>;
    using layout_type = team_layout<Arguments::rank, Reduction::kept, lanes, shaped::columns>;
    layout_type const layout(points, Reduction::reducers::ordered || Reduction::is_prefix,
                             index{device_attribute(cudaDevAttrMultiProcessorCount, site)} * reducing_threads);

    bool const merges = layout.segments > 1 || words > 0;
    index const spill_bytes = index{layout.cells.count} * words * 8;
    memory<device_memory>::scratch const scratch(merges ? spill_bytes + layout.teams() * index{sizeof(state)} : 0,
                                                 stream, site);
    auto* const spilled = reinterpret_cast<std::int64_t*>(scratch.data());
    auto* const partials = reinterpret_cast<state*>(scratch.data() + spill_bytes);
    if constexpr (words > 0) check_cuda(cudaMemsetAsync(spilled, 0, spill_bytes, stream), "clear a sum", site);

    if (merges || !Reduction::is_prefix)
        launch(segment_kernel<shaped, lanes, false, layout_type, pass_type, Reduction>, layout.teams() * lanes, stream,
               site, layout, work, task, partials, spilled);
    if (merges) {
        int const threads = lesser(ceil_divide(layout.segments, 4 * warp_lanes) * warp_lanes, most_merging_threads);
        launch(merge_kernel<layout_type, Reduction>, {index{layout.cells.count} * threads, threads, 0}, stream, site,
               layout, task, partials, spilled);
    }
    if constexpr (Reduction::is_prefix)
        launch(segment_kernel<shaped, lanes, true, layout_type, pass_type, Reduction>, layout.teams() * lanes, stream,
               site, layout, work, task, partials, spilled);
}

template <class Job, class Reduction>
void reduce_on_gpu(Job const& work, Reduction const& task, cudaStream_t stream) {
    using kernels_type = fused<Job, reducing<gpu>>;
    kernels_type const kernels(work, work.bounds());
    memory<device_memory>::scratch const scratch(kernels.scratch_bytes(), stream, work.site);
    kernels.template for_each_group<kernels_type::group_count - 1>(work.regions, scratch.data(),
                                                                   group_launcher{stream, work.site});
    auto const last = kernels.last_pass(work.regions, scratch.data());
    // This bounds the threads of a launch, and the memory of exact sums.
    constexpr double most_cells = Reduction::reducers::spill_words > 0 ? 1 << 16 : 1 << 24;
    for_each_part(task.cells_in(work.bounds()), most_cells, [&](box<Job::rank> const& cells) {
        launch_reduction(last, task, task.across(cells, work.bounds()), stream, work.site);
    });
}

}  // namespace isotach::detail
