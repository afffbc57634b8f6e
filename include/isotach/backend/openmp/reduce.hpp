// Reductions and prefixes on threads. The last kernel writes a few rows at a time into a buffer that stays in the
// first-level cache, and the reducers take them from there. Threads share out the bins or, if those are few, the
// points of each bin, in runs that are merged in order.
#pragma once

#include <isotach/backend/openmp/fold.hpp>
#include <isotach/backend/openmp/run.hpp>
#include <isotach/backend/openmp/sums.hpp>
#include <isotach/kernel/reduction.hpp>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

template <class Job, class Reduction, class Lanes = packed<typename Job::program::main_real>,
          class Results = std::make_integer_sequence<int, Job::program::graph.result_count>>
class threaded_reduction;

template <class Job, class Reduction, class Lanes, int... Out>
class threaded_reduction<Job, Reduction, Lanes, std::integer_sequence<int, Out...>> {
    using program = typename Job::program;
    using kernels = kernel_sequence<Job, reducing<cpu>>;
    using reducers = typename Reduction::reducers;
    using state = typename Reduction::state;
    using bound_type = decltype(std::declval<kernels>().last_pass(std::declval<Job>().regions, nullptr));
    template <int N>
    using result = element_of<typename program::template element<program::graph.results[N]>>;
    using results = std::integer_sequence<int, Out...>;
    using dense_type = decltype(std::declval<bound_type>().writing_densely_to(std::declval<result<Out>*>()...));
    using kernel_type = typename bound_type::kernel_type;
    static constexpr int rank = Job::rank;
    static constexpr int row_axis = kernel_type::row_axis;
    static constexpr index chunk_points = max_of<index>(std::bit_floor(2048 / sizeof...(Out)), 128);
    static constexpr index max_bins = 2048;  // That a thread holds states for.

    /// The states of a box of bins.
    struct bin_states {
        box<rank> bins;
        state* states;
        std::int64_t* words;

        index place(point<rank> const& at) const {
            index n = 0;
            for (int axis = rank - 1; axis >= 0; --axis)
                if (has_axis(Reduction::kept, axis)) n = n * bins.size(axis) + at[axis] - bins.lo[axis];
            return n;
        }
        long_sum spill(index n) const { return {words + n * reducers::spill_words, false}; }
    };

public:
    threaded_reduction(Job const& work, Reduction const& task, thread_team const& team)
        : work_(work), task_(task), team_(team.for_cost(work.bounds().volume() * point_cost<program>)) {}

    void run() {
        kernels const all(work_, work_.bounds());
        memory<host_memory>::scratch const scratch(all.scratch_bytes() + bytes_a_thread * team_.size, work_.site);
        states_ = scratch.data() + all.scratch_bytes();
        all.template for_each_group<kernels::group_count - 1>(
            work_.regions, scratch.data(),
            [&](index, auto const& each) { sweep_in_parallel<Lanes>(each, team_, false, work_.tile); });

        bound_type const last = all.last_pass(work_.regions, scratch.data());
        box<rank> const bins = Reduction::bins_in(work_.bounds());
        // Threads that split a row of bins would each read short pieces of every row.
        double const fewest = has_axis(Reduction::kept, 0) ? 128.0 * team_.size : 8.0 * team_.size;
        if (team_.size > 1 && bins.volume() < min_of<double>(fewest, max_bins))
            split_points(last, bins);
        else
            split_bins(last, bins);
    }

private:
    static constexpr index bytes_a_thread = max_bins * index{sizeof(state) + 8 * reducers::spill_words};

    bin_states states_of(int thread, box<rank> const& bins) const {
        std::byte* const start = states_ + bytes_a_thread * thread;
        return {bins, reinterpret_cast<state*>(start),
                reinterpret_cast<std::int64_t*>(start + max_bins * sizeof(state))};
    }

    bin_states fresh_states(int thread, box<rank> const& bins) const {
        bin_states const held = states_of(thread, bins);
        auto const count = static_cast<index>(bins.volume());
        for (index n = 0; n < count; ++n) held.states[n] = reducers::start();
        for (index n = 0; n < count * reducers::spill_words; ++n) held.words[n] = 0;
        return held;
    }

    void split_bins(bound_type const& last, box<rank> const& bins) const {
        point<rank> shape;
        index room = max_bins;
        for (int axis = 0; axis < rank; room /= shape[axis++]) shape[axis] = min_of(room, bins.size(axis));
        auto least = point<rank>::all(1);
        least[0] = 64;
        tiling const tiles(bins, shape, least, team_.size);
        team_.run([&](int thread, int threads) {
            tiles.for_each(thread, threads, 0, [&](box<rank> const& part) {
                bin_states const held = fresh_states(thread, part);
                take<Reduction::is_prefix>(last, task_.across(part, work_.bounds()), held);
                write_totals(held);
            });
        });
    }

    void split_points(bound_type const& last, box<rank> const& bins) const {
        box<rank> const reduced = Reduction::reduced_in(work_.bounds());
        tiling const tiles(reduced, reduced.hi - reduced.lo, point<rank>::all(1), team_.size);
        auto const for_each_share = [&](auto const& visit) {
            team_.run([&](int thread, int threads) {
                for (int share = thread; share < team_.size; share += threads) visit(share);
            });
        };
        for_each_share([&](int share) {
            bin_states const held = fresh_states(share, bins);
            tiles.for_each(share, team_.size, 0,
                           [&](box<rank> const& part) { take<false>(last, task_.across(bins, part), held); });
        });

        // For a prefix, each share is left with the total of those before it.
        bin_states const first = states_of(0, bins);
        for (index n = 0; n < static_cast<index>(bins.volume()); ++n) {
            state total = reducers::start();
            for (int share = 0; share < team_.size; ++share) {
                bin_states const held = states_of(share, bins);
                for (int word = 0; word < reducers::spill_words && share > 0; ++word)
                    first.spill(n).word[word] += held.spill(n).word[word];
                reducers::merge(total, std::exchange(held.states[n], total), {first.spill(n)});
            }
            if constexpr (!Reduction::is_prefix) first.states[n] = total;
        }
        write_totals(first);
        if constexpr (Reduction::is_prefix)
            for_each_share([&](int share) {
                tiles.for_each(share, team_.size, 0, [&](box<rank> const& part) {
                    take<true>(last, task_.across(bins, part), states_of(share, bins));
                });
            });
    }

    void write_totals([[maybe_unused]] bin_states const& held) const {
        if constexpr (!Reduction::is_prefix) {
            point<rank> at = held.bins.lo;
            for (index n = 0, more = 1; more != 0; ++n, more = advance_in(held.bins, at, 0))
                task_.write(at, held.states[n], held.spill(n));
        }
    }

    /// The rows that a chunk should have a multiple of, so that its register tiles are whole. That breaks the points'
    /// order.
    static index block_rows([[maybe_unused]] box<rank> const& points) {
        using arguments = typename dense_type::arguments_type;
        if constexpr (reducers::ordered || Reduction::is_prefix || row_axis == 0 ||
                      goes_by_points<kernel_type, Lanes, arguments>()) {
            return 1;
        } else {
            index const rows = points.size(row_axis);
            if (goes_row_by_row<kernel_type, arguments>(rows)) return 1;
            return min_of<index>(rows_in_tile<kernel_type, Lanes, arguments>(), std::bit_ceil<std::uint64_t>(rows));
        }
    }

    static tiling<rank> chunks_of(box<rank> const& points) {
        auto least = point<rank>::all(1);
        least[row_axis] = block_rows(points);
        point<rank> shape = least;
        index room = chunk_points / least[row_axis];
        for (int axis = 0; axis < rank; ++axis) {
            index const times = min_of(room, ceil_divide(points.size(axis), shape[axis]));
            shape[axis] *= times;
            room /= times;
        }
        least[0] = Lanes::width;
        return {points, shape, least, 1};
    }

    template <int N>
    static constexpr bool is_real_sum() {
        using real_type = typename Lanes::real_type;
        using all = decltype(reducers::each);
        if constexpr (component_count<all> == sizeof...(Out))
            return std::is_same_v<component_type<all, N>, wired<sum_reducer<real_type>, N, 1>> &&
                   std::is_same_v<result<N>, real_type>;
        return false;
    }

    template <bool Writes>
    void take(bound_type const& last, box<rank> const& points, bin_states const& held) const {
        using arguments = typename dense_type::arguments_type;
        if constexpr ((Reduction::kept & (only_axis(rank) - 1)) == 0 && !Reduction::is_prefix &&
                      Reduction::each_stored::size() == 0 && (is_real_sum<Out>() && ...) &&
                      sums_in_registers<kernel_type, arguments>) {
            dense_type const given = last.on(points).writing_densely_to(static_cast<result<Out>*>(nullptr)...);
            dense_type const& work = with_joined_rows(given);
            double totals[] = {item<Out>(*held.states)...};
            if constexpr (arguments::padded)
                sum_tiles<Lanes>(work, totals, results{});
            else if (is_contiguous(work.arguments) && points.size(0) >= Lanes::width)
                sum_tiles<Lanes>(work.with(as_contiguous(work.arguments)), totals, results{});
            else
                return take_buffered<Writes>(last, points, held);
            *held.states = state(totals[Out]...);
        } else {
            take_buffered<Writes>(last, points, held);
        }
    }

    template <bool Writes>
    [[gnu::noinline]] void take_buffered(bound_type const& last, box<rank> const& points,
                                         bin_states const& held) const {
        struct alignas(cache_line_bytes) : leaf<Out, local_array<result<Out>, chunk_points>>... {
        } buffers;
        chunks_of(points).for_each(0, 1, 0, [&](box<rank> const& chunk) {
            sweep<Lanes>(last.on(chunk).writing_densely_to(item<Out>(buffers).values...), false);
            take_chunk<Writes>(chunk, held, +item<Out>(buffers).values...);
            for_each_number(typename Reduction::each_stored{},
                            [&](auto n) { store_chunk<n>(chunk, item<n>(buffers).values); });
        });
    }

    template <int N>
    void store_chunk(box<rank> const& chunk, result<N> const* __restrict values) const {
        auto const stride = item<0>(item<N>(task_.stored.members).strides);
        index const length = chunk.size(0);
        point<rank> at = chunk.lo;
        do {
            auto const row = task_.template stored_at<N>(at);
            index const count = !task_.template is_stored<N>(at) ? 0 : stride == 0 ? 1 : length;
            for (index x = 0; x < count; ++x) write_element(row + x * stride, values[x]);
            values += length;
        } while (advance_in(chunk, at, 1));
    }

    template <bool Writes>
    void take_chunk(box<rank> const& chunk, bin_states const& held, result<Out> const*... values) const {
        constexpr bool in_runs = !Writes && !has_axis(Reduction::kept, 0);
        // The leading axes that make one run.
        int axes = 1;
        index count = chunk.size(0);
        for (; in_runs && !reducers::needs_ordinal && axes < rank && !has_axis(Reduction::kept, axes); ++axes)
            count *= chunk.size(axes);

        point<rank> at = chunk.lo;
        do {
            index const first = held.place(at);
            if constexpr (in_runs) {
                tuple<result<Out> const*...> const runs(values...);
                reducers::for_each({held.spill(first), task_.ordinal_of(at)}, [&](auto r,
                                                                                  reducer_context const& context) {
                    using one = component_type<decltype(reducers::each), decltype(r)::value>;
                    [&]<int... N>(std::integer_sequence<int, N...>) {
                        fold<Lanes, typename one::reducer_type>(item<decltype(r)::value>(held.states[first]), context,
                                                                task_.weights[0], count, item<one::first + N>(runs)...);
                    }(typename one::results{});
                });
            } else {
                take_row<Writes>(at, count, held.states + first, held.spill(first), values...);
            }
            ((values += count), ...);
        } while (advance_in(chunk, at, axes));
    }

    template <bool Writes>
    void take_row(point<rank> at, index count, state* __restrict states, long_sum spill,
                  result<Out> const* __restrict... values) const {
        constexpr index step = has_axis(Reduction::kept, 0) ? 1 : 0;
        Reduction const task = task_;
        for (index n = 0; n < count; ++n, ++at[0], spill.word += step * reducers::spill_words)
            task.template add<Writes>(at, states[n * step], spill, tuple<result<Out>...>(values[n]...));
    }

    Job const& work_;
    Reduction const& task_;
    thread_team team_;
    std::byte* states_ = nullptr;
};

}  // namespace isotach::detail
