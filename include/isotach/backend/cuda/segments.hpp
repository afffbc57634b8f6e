// The first step of a reduction on a GPU: workers compute the last kernel in registers, and reduce a segment each.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/warp.hpp>
#include <isotach/kernel/reduction.hpp>
#include <isotach/kernel/register_tile.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

/// The items that a thread loads before it adds the first (NVIDIA H200). One of floats takes longer to add.
template <class Tiled, class State>
inline constexpr int items_in_flight = Tiled::order.work() > 32                  ? 1
                                       : Tiled::width == 4 && sizeof(State) <= 8 ? 3
                                                                                 : 2;

/// The plain values of every result at each point of the register tile at `at`.
template <class Tiled, class Kernel, class Arguments, int... Out>
__device__ __forceinline__ auto evaluate_item(bound_kernel<Kernel, Arguments> const& work,
                                              point<Arguments::rank> const& at, std::integer_sequence<int, Out...>) {
    using access = thread_access<Tiled::width, Tiled::row_axis>;
    using one_tile = register_tile<Tiled, Arguments, access>;
    auto const cursor = work.arguments.at(at - work.bounds().lo);
    access const thread{1, 0, Tiled::width};
    typename one_tile::position_type const place(work.guards, at);
    locals<Tiled, one_lane> held;
    scan_state<Tiled, one_lane> none;
    one_tile const item{work.arguments, cursor, thread, place, held, none};
    item.template perform<true, true>();
    local_array<tuple<decltype(item.template result<Out>().values[0].data)...>, Tiled::width> width;
    for (int n = 0; n < Tiled::width; ++n) width.values[n] = {item.template result<Out>().values[n].data...};
    return width;
}

/// With `Writes`, the workers write prefixes, from `partials` if there are any. Otherwise they leave their totals
/// there, or write them out. A launch may take only some rounds; each thread's state then waits in `paused` for the
/// next.
template <class Tiled, int Lanes, bool Writes, class Layout, class Bound, class Reduction>
struct segment_task {
    static constexpr char const* what = Reduction::is_prefix ? "a prefix" : "a reduction";
    static constexpr int preferred_threads = 128;
    using state = typename Reduction::state;
    /// Three items must not cost the registers that `reducing_threads` leaves a thread.
    static constexpr int max_threads = preferred_threads, min_blocks = items_in_flight<Tiled, state> == 3 ? 8 : 0;

    index first_round = 0, end_round = largest_index;
    state* paused = nullptr;
    Layout layout;
    Bound work;
    Reduction task;
    state* partials;
    std::int64_t* spilled;

    /// `filling` is how many threads would fill the GPU.
    void launch(gpu_call const& call, index filling) {
        index const threads = layout.workers() * Lanes;
        launcher<segment_task> const all(call, threads, 0);
        if (call.budget == 0 || threads > 4 * filling) return all.run(*this, static_cast<double>(layout.rounds));
        // Few threads do it all, and more of them would add in another order. So it is their rounds that are split.
        auto const states = call.borrow(threads * index{sizeof(state)});
        paused = reinterpret_cast<state*>(states.data());
        all.in_parts({layout.rounds, 1, static_cast<double>(threads)}, [&](index first, index count) {
            first_round = first;
            end_round = first + count;
            all.enqueue(*this);
        });
    }

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        using reducers = typename Reduction::reducers;
        using results = std::make_integer_sequence<int, Tiled::target_count>;
        constexpr int words = reducers::spill_words;
        constexpr int in_flight = items_in_flight<Tiled, state>;
        std::uint32_t const thread = thread_number(thread_block);
        std::uint32_t const worker = thread / Lanes;
        if (worker >= layout.workers()) return;
        int const lane = threadIdx.x % Lanes;
        std::uint32_t const number = worker % layout.bins.count;
        auto const bin = layout.bins.work_item(number);

        long_sum const bin_spill{spilled + index{number} * words, true};
        long_sum spill = bin_spill;
        if constexpr (words > 0 && Lanes > 1) {
            __shared__ std::int64_t on_chip[preferred_threads / Lanes][words];
            spill.word = on_chip[threadIdx.x / Lanes];
            for (int n = lane; n < words; n += Lanes) spill.word[n] = 0;
            __syncwarp();
        }

        auto total = first_round > 0                 ? paused[thread]
                     : Writes && partials != nullptr ? partials[worker]
                                                     : reducers::start();
        index const first = worker / layout.bins.count * layout.jump;
        index const rounds =
            min_of(min_of(end_round, layout.rounds), (layout.items - first + layout.stride - 1) / layout.stride);
        index item = first + lane + first_round * layout.stride;
        auto position = layout.position_of(item);
        for (index round = first_round; round < rounds; round += in_flight) {
            point<Reduction::rank> points[in_flight];
            decltype(evaluate_item<Tiled>(work, points[0], results{})) values[in_flight];
#pragma unroll
            for (int n = 0; n < in_flight; ++n, layout.advance(position))
                values[n] = evaluate_item<Tiled>(work, points[n] = layout.point_of(bin, position), results{});
#pragma unroll
            for (int n = 0; n < in_flight; ++n, item += layout.stride) {
                constexpr bool by_warp = Lanes > 1 && (Writes || reducers::ordered);
                bool const exists = round + n < rounds && item < layout.items;
                auto own = by_warp ? reducers::start() : total;
                // Of the item's points, those that lie in the domain.
                int const from = static_cast<int>(max_of<index>(task.bounds().lo[0] - points[n][0], 0));
                int const to =
                    exists ? static_cast<int>(min_of<index>(task.bounds().hi[0] - points[n][0], Tiled::width)) : 0;
#pragma unroll
                for (int x = 0; x < Tiled::width; ++x) {
                    auto at = points[n];
                    at[0] += x;
                    if (Tiled::width == 1 ? exists : (x >= from) & (x < to)) {
                        task.template add<Writes && !by_warp>(at, own, spill, values[n].values[x]);
                        task.store(at, values[n].values[x], typename Reduction::each_stored{});
                    }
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

        bool const pauses = end_round < layout.rounds;
        if (pauses) paused[thread] = total;
        if constexpr (!Writes) {
            if constexpr (Lanes > 1 && !reducers::ordered)
                if (!pauses) total = warp_total<reducers>(total, spill);
            if constexpr (words > 0 && Lanes > 1) {
                __syncwarp();
                for (int n = lane; n < words; n += Lanes) bin_spill.add_to(n, spill.word[n]);
            }
            if (lane != 0 || pauses) return;
            if (partials != nullptr)
                partials[worker] = total;
            else if constexpr (words == 0 && !Reduction::is_prefix)
                task.write(layout.point_of(bin, {}), total);
        }
    }
};

}  // namespace isotach::detail
