// Running a job on threads. A program that the planner cuts runs all its kernels on one tile before the next, so its
// temporaries stay in each thread's cache. Where the tiles' halos would repeat too much, kernels run one by one.
#pragma once

#include <isotach/backend/openmp/sweep.hpp>
#include <isotach/backend/openmp/threads.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/storage/host_memory.hpp>

#include <type_traits>

namespace isotach::detail {

/// Measured on AMD Zen 3 (AVX2) and an Intel Xeon (AVX-512).
struct cpu {
    static constexpr cost_model costs{.columns = 1, .rows = 4, .store_cost = 30, .kernel_limit = 2000};
    static constexpr double tile_bytes = 256 << 10;  // Of temporaries: half of the smallest L2 cache.
    static constexpr double most_redundancy = 1.5;
    static constexpr index least_columns = 128;

    /// Outputs are streamed once a run's arguments outgrow the caches that its threads can count on.
    static constexpr double cache_bytes(int threads) { return (32 + 2.0 * threads) * (1 << 20); }
};

/// The real type that most of a program's nodes have.
template <class Typed>
using main_real = std::conditional_t<(mp::mp_count<typename Typed::elements, float>::value >
                                      mp::mp_count<typename Typed::elements, double>::value),
                                     float, double>;

template <class Job, class Lanes = packed<main_real<typename Job::program>>>
class threaded_job {
    using program = typename Job::program;
    using kernels = fused<Job, cpu>;
    using plan = typename kernels::plan;
    using scratch_memory = memory<host_memory>::scratch;
    static constexpr int rank = Job::rank;
    static constexpr int row_axis = plan::cuts.row_axis;
    static constexpr auto const& reach = reaches_of<typename program::captured_type>;

public:
    threaded_job(Job const& work, int threads)
        : work_(work),
          threads_(threads_for(work.bounds().volume() * cost, threads)),
          stream_(!work.in_place && bytes_moved() > cpu::cache_bytes(threads)) {}

    void run() const {
        if constexpr (plan::cuts.kernel_count > 1) {
            constexpr double points = cpu::tile_bytes / plan::slot.count / sizeof(typename Lanes::real_type);
            constexpr point<rank> halo = spread(reach.computed, true);
            box<rank> const& whole = work_.bounds();
            tiling const tiles(whole, cache_tile(whole, least, halo, points), least, threads_);
            // The kernels' halos shrink from the first to the last, so on average they are half the largest.
            double const excess = redundancy(tiles.largest().hi, halo) / redundancy(whole.hi - whole.lo, halo);
            if ((1 + excess) / 2 <= cpu::most_redundancy) return run_by_tiles(tiles);
        }
        run_by_kernels();
    }

private:
    static constexpr double cost = [] {
        double total = 4 * (Job::outputs + program::graph.arguments);
        for (int n = 0; n < program::graph.size; ++n)
            if (program::graph.is_stage(n) && reach.computed[n].any) total += program::graph.body(n).cost;
        return total;
    }();

    static constexpr point<rank> least = [] {
        auto shape = point<rank>::all(1);
        shape[0] = cpu::least_columns;
        shape[row_axis] = most_rows<Lanes>;
        return shape;
    }();

    /// The widest of the extents of all nodes, or of the stored ones, less one.
    static constexpr point<rank> spread(extent<rank> const* extents, bool stored_only) {
        point<rank> widest;
        for (int n = 0; n < program::graph.size; ++n)
            for (int axis = 0; axis < rank; ++axis)
                if (!stored_only || plan::slot.of[n] != plan::slot.none)
                    widest[axis] = greater<index>(widest[axis], extents[n].size(axis) - 1);
        return widest;
    }

    double bytes_moved() const {
        box<rank> const& whole = work_.bounds();
        auto const bytes = [&]<class Member>(Member const& data) {
            double total = std::is_pointer_v<typename Member::cursor_type> ? sizeof(typename Member::element_type) : 0;
            for (int axis = 0; axis < rank; ++axis)
                if (data.stride_values()[axis] != 0) total *= static_cast<double>(whole.size(axis));
            return total;
        };
        return work_.arguments.members.unpack([&](auto const&... each) { return (bytes(each) + ...); });
    }

    void run_by_tiles(tiling<rank> const& tiles) const {
        kernels const all(work_, tiles.largest());
        scratch_memory const scratch(all.scratch_bytes() * threads_, work_.site);
        in_parallel(threads_, [&](int thread, int threads) {
            tiles.for_each(thread, threads, row_axis, [&](box<rank> const& part) {
                all.for_each_kernel(part, scratch.data() + all.scratch_bytes() * thread,
                                    [&]<class Kernel>(Kernel, auto const& arguments) {
                                        sweep<Kernel, Lanes>(arguments, Kernel::is_last && stream_);
                                    });
            });
            finish_streaming();
        });
    }

    void run_by_kernels() const {
        // Tiles are long rows, and deep only along axes on which neighbours are read.
        constexpr point<rank> shape = [] {
            point<rank> sizes = spread(reach.read, false);
            for (index& size : sizes.along) size = size > 0 ? 32 : 1;
            sizes[0] = 4096;
            sizes[row_axis] = 32;
            return sizes;
        }();
        kernels const all(work_, work_.bounds());
        scratch_memory const scratch(all.scratch_bytes(), work_.site);
        all.for_each_kernel(work_.bounds(), scratch.data(), [&]<class Kernel>(Kernel, auto const& arguments) {
            tiling const tiles(arguments.where.box, shape, least, threads_);
            in_parallel(threads_, [&](int thread, int threads) {
                tiles.for_each(thread, threads, row_axis,
                               [&](box<rank> const& part) { sweep<Kernel, Lanes>(arguments.on(part), stream_); });
                finish_streaming();
            });
        });
    }

    Job const& work_;
    int threads_;
    bool stream_;
};

}  // namespace isotach::detail
