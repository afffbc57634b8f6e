// The first step of a reduction on a GPU: teams compute the last kernel in registers, and reduce a segment each.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/warp.hpp>
#include <isotach/kernel/block.hpp>
#include <isotach/kernel/reduction.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

/// The items that a thread loads before it adds the first (NVIDIA H200).
template <class Blocked>
inline constexpr int items_in_flight = Blocked::order.work() <= 32 ? 2 : 1;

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
/// or write them out. A launch may take only some rounds; each thread's state then waits in `paused` for the next.
template <class Blocked, int Lanes, bool Writes, class Layout, class Pass, class Reduction>
struct segment_task {
    static constexpr char const* what = Reduction::is_prefix ? "a prefix" : "a reduction";
    static constexpr int preferred_block = 128;
    static constexpr int most_threads = preferred_block, least_blocks = 0;
    using state = typename Reduction::state;

    index first_round = 0, end_round = largest_index;
    state* paused = nullptr;
    Layout layout;
    Pass work;
    Reduction task;
    state* partials;
    std::int64_t* spilled;

    /// `filling` is how many threads would fill the GPU.
    void launch(gpu_call const& call, index filling) {
        index const threads = layout.teams() * Lanes;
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
        using results = std::make_integer_sequence<int, Blocked::target_count>;
        constexpr int words = reducers::spill_words;
        constexpr int in_flight = items_in_flight<Blocked>;
        std::uint32_t const thread = thread_number(thread_block);
        std::uint32_t const team = thread / Lanes;
        if (team >= layout.teams()) return;
        int const lane = threadIdx.x % Lanes;
        std::uint32_t const number = team % layout.cells.count;
        auto const cell = layout.cells.cell(number);

        long_sum const cell_spill{spilled + index{number} * words, true};
        long_sum spill = cell_spill;
        if constexpr (words > 0 && Lanes > 1) {
            __shared__ std::int64_t on_chip[preferred_block / Lanes][words];
            spill.word = on_chip[threadIdx.x / Lanes];
            for (int n = lane; n < words; n += Lanes) spill.word[n] = 0;
            __syncwarp();
        }

        auto total = first_round > 0                 ? paused[thread]
                     : Writes && partials != nullptr ? partials[team]
                                                     : reducers::start();
        index const first = team / layout.cells.count * layout.jump;
        index const rounds =
            lesser(lesser(end_round, layout.rounds), (layout.items - first + layout.stride - 1) / layout.stride);
        index item = first + lane + first_round * layout.stride;
        auto position = layout.position_of(item);
        for (index round = first_round; round < rounds; round += in_flight) {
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
                    if (exists &&
                        (Blocked::columns == 1 || (at[0] >= task.bounds().lo[0] && at[0] < task.bounds().hi[0])))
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

        bool const pauses = end_round < layout.rounds;
        if (pauses) paused[thread] = total;
        if constexpr (!Writes) {
            if constexpr (Lanes > 1 && !reducers::ordered)
                if (!pauses) total = warp_total<reducers>(total, spill);
            if constexpr (words > 0 && Lanes > 1) {
                __syncwarp();
                for (int n = lane; n < words; n += Lanes) cell_spill.add_to(n, spill.word[n]);
            }
            if (lane != 0 || pauses) return;
            if (partials != nullptr)
                partials[team] = total;
            else if constexpr (words == 0 && !Reduction::is_prefix)
                task.write(layout.point_of(cell, {}), total);
        }
    }
};

}  // namespace isotach::detail
