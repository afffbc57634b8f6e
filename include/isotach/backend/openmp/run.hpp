// Running a job on threads. A program that the planner cuts runs all its kernels on one tile before the next, so its
// temporaries stay in each thread's cache. Where the tiles' halos would repeat too much, kernels run one by one.
#pragma once

#include <isotach/backend/openmp/block_loop.hpp>
#include <isotach/backend/openmp/caches.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/sweep.hpp>
#include <isotach/backend/openmp/team.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/storage/host_memory.hpp>

#include <type_traits>

namespace isotach::detail {

/// Fixes a tile's size along one axis, if a caller has given it.
constexpr void take_hint(int given, index& most, index& least) {
    if (given > 0) most = least = given;
}

/// Runs one kernel on all threads. Tiles are long rows, and deep only along axes on which neighbours are read.
template <class Lanes, class Kernel, class Arguments>
void sweep_in_parallel(bound_kernel<Kernel, Arguments> const& work, thread_team const& team, bool stream,
                       tile_size hint) {
    if (work.bounds().empty()) return;
    if (team.size == 1 && work.bounds().volume() <= cpu::min_tile_points && hint.columns == 0 && hint.rows == 0) {
        sweep<Lanes>(work, stream);
        if (stream) finish_streaming();
        return;
    }
    constexpr int rank = Arguments::rank;
    constexpr auto const& reach = reaches_of<typename Kernel::program::program_graph_type>;
    auto shape = point<rank>::all(1);
    auto least = shape;
    for (extent<rank> const& read : reach.read)
        for (int axis = 0; axis < rank; ++axis)
            if (read.size(axis) > 1) shape[axis] = 32;
    constexpr int lane_axis = Kernel::row_axis == 0 ? 1 : 0;
    shape[lane_axis] = cpu::max_width;
    least[lane_axis] = Kernel::is_scan ? 2 * Lanes::width : cpu::min_width;
    shape[Kernel::row_axis] = Kernel::is_scan ? work.bounds().size(Kernel::row_axis) : 32;
    least[Kernel::row_axis] = Kernel::is_scan ? shape[Kernel::row_axis] : max_rows<Lanes>;
    // Each tile fills its windows afresh, so it is tall, though less so if the next level reads its rows again.
    if (Kernel::slides) shape[Kernel::row_axis] = box<rank>{{}, shape}.volume() > 4096 * 32 ? 128 : 1024;
    // All levels of a tile take its neighbours from the cache.
    if (Kernel::is_indirect && Kernel::program::graph.mesh_axis == 0 && !Kernel::is_scan)
        shape[0] = goes_by_points<Kernel, Lanes, Arguments>() ? 2048 : 512, shape[Kernel::row_axis] = 128;
    // A column's cache lines have to last until the next one, unless its levels are near each other as in blocks.
    // The tile's part of one array, where most neighbours lie, fits the second-level cache.
    if (column_axis<Kernel, Arguments> > 0 && block_axis_of<Arguments> < 0) {
        shape[Kernel::row_axis] = cpu::column_tile_levels;
        shape[0] = static_cast<index>(0.6 * caches().second / sizeof(double)) / cpu::column_tile_levels;
    }
    shape = with_points(shape, work.bounds(), cpu::min_tile_points);
    take_hint(hint.columns, shape[lane_axis], least[lane_axis]);
    if (!Kernel::is_scan) take_hint(hint.rows, shape[Kernel::row_axis], least[Kernel::row_axis]);

    tiling const tiles(work.bounds(), shape, least, team.size);
    team.run([&](int thread, int count) {
        tiles.for_each(thread, count, Kernel::row_axis,
                       [&](box<rank> const& part) { sweep<Lanes>(work.on(part), stream); });
        finish_streaming();
    });
}

/// The additions that a point of a program costs, with its loads and stores.
template <class TypedGraph>
inline constexpr double point_cost = [] {
    double total = 4 * (TypedGraph::graph.result_count + TypedGraph::graph.arguments);
    for (int n = 0; n < TypedGraph::graph.size; ++n)
        if (TypedGraph::graph.is_stage(n) && reaches_of<typename TypedGraph::program_graph_type>.is_computed(n))
            total += TypedGraph::graph.body(n).cost;
    return total;
}();

template <class Job, class Lanes = packed<typename Job::program::main_real>>
class threaded_job {
    using program = typename Job::program;
    using kernels = kernel_sequence<Job, cpu>;
    using plan = typename kernels::plan;
    using scratch_memory = memory<host_memory>::scratch;
    static constexpr int rank = Job::rank;
    static constexpr int row_axis = plan::fusion.row_axis;
    static constexpr auto const& reach = reaches_of<typename program::program_graph_type>;

public:
    threaded_job(Job const& work, thread_team const& team)
        : work_(work),
          team_(team.for_cost(work.bounds().volume() * point_cost<program>)),
          stream_(!work.in_place && bytes_before_reuse() > caches().for_team(team.size, processes_on_node)) {}

    void run() const {
        if constexpr (may_tile)
            if (auto const tiles = cache_tiles(); pays(tiles)) return run_by_tiles(tiles);
        run_by_kernels();
    }

    index scratch_bytes() const {
        if constexpr (may_tile)
            if (auto const tiles = cache_tiles(); pays(tiles))
                return kernels(work_, tiles.largest()).scratch_bytes() * team_.size;
        return kernels(work_, work_.bounds()).scratch_bytes();
    }

private:
    /// On a mesh, a tile's neighbours can lie anywhere, so no temporary may be read at them. Tiles have one scale.
    static constexpr bool may_tile = [] {
        for (int n = 0; n < program::graph.size && program::graph.mesh_axis >= 0; ++n)
            if (plan::buffers.of[n] != plan::buffers.none && reach.computed[n].spread(program::graph.mesh_axis) > 0)
                return false;
        return plan::fusion.kernel_count > 1 && program::graph.scaled_axes() == 0;
    }();

    /// The axes of scans and levels, along which a tile is whole.
    static constexpr axis_set spanned = [] {
        axis_set axes = 0;
        for (int n = 0; n < program::graph.size; ++n) {
            if (program::graph.is_stage(n)) axes |= only_axis(program::graph.scan_order_of(n).axis);
            if (program::graph.nodes[n].kind == node_kind::level) axes |= only_axis(program::graph.nodes[n].axis);
        }
        return axes;
    }();

    /// The widest of the extents of the stored nodes, less one.
    static constexpr point<rank> halo = [] {
        point<rank> widest;
        for (int n = 0; n < program::graph.size; ++n)
            for (int axis = 0; axis < rank; ++axis)
                if (plan::buffers.of[n] != plan::buffers.none)
                    widest[axis] = max_of<index>(widest[axis], reach.computed[n].spread(axis));
        return widest;
    }();

    static constexpr bool has_halo = [] {
        bool any = false;
        for (int axis = 0; axis < rank; ++axis) any |= !has_axis(spanned, axis) && halo[axis] > 0;
        return any;
    }();

    /// Tiles whose temporaries stay in a thread's cache. Without a halo, smaller ones leave room for the inputs too.
    /// But whole columns need more, or their rows would be too short for the prefetchers.
    tiling<rank> cache_tiles() const {
        double bytes = caches().second / (has_halo || spanned != 0 ? 2 : 8);
        if (!has_halo) bytes = min_of(bytes, cpu::max_column_tile_bytes);
        double const points = bytes / plan::buffers.count / sizeof(typename Lanes::real_type);
        box<rank> const& whole = work_.bounds();
        auto least = point<rank>::all(1);
        least[0] = cpu::min_width;
        if (spanned == 0 || halo[row_axis] > 0) least[row_axis] = max_rows<Lanes>;
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(spanned, axis)) least[axis] = whole.size(axis);
        if (has_axis(spanned, 0)) least[1] = max_of<index>(least[1], 4 * Lanes::width);

        point<rank> shape = with_points(cache_tile(whole, least, halo, points), whole,
                                        static_cast<index>(min_of<double>(cpu::min_tile_points, points)));
        if (!has_axis(spanned, 0)) take_hint(work_.tile.columns, shape[0], least[0]);
        if (!has_axis(spanned, row_axis)) take_hint(tile_rows(), shape[row_axis], least[row_axis]);
        return {whole, shape, least, team_.size};
    }

    /// The caller's choice, or for a program that reads along three axes as many as leave the layers that it reads in
    /// the cache. Otherwise 0.
    int tile_rows() const {
        if (work_.tile.rows > 0 || plan::fusion.layer_axis < 0) return work_.tile.rows;
        double row_bytes = 0;
        int more = 0;
        for (int n = 0; n < program::graph.arguments; ++n) {
            if (!reach.is_read(n)) continue;
            row_bytes += plan::request.bytes[n] * reach.read[n].size(max_of(plan::fusion.layer_axis, 0));
            more = max_of(more, reach.read[n].spread(row_axis));
        }
        row_bytes *= static_cast<double>(min_of(work_.bounds().size(0), cpu::max_width));
        double const fitting = 0.6 * caches().second / max_of(row_bytes, 1.0) - more;
        return static_cast<int>(min_of(max_of(fitting / 8, 1.0), 4.0)) * 8;
    }

    bool pays(tiling<rank> const& tiles) const {
        if (work_.tile.columns > 0 || work_.tile.rows > 0) return true;
        // The kernels' halos shrink from the first to the last, so on average they are half the largest.
        point<rank> const shape = tiles.largest().hi;
        point<rank> const whole = work_.bounds().hi - work_.bounds().lo;
        point<rank> const row_start{{row_start_points}};
        double const waste = (1 + redundancy(shape, halo) / redundancy(whole, halo)) / 2 *
                             redundancy(shape, row_start) / redundancy(whole, row_start);
        return (!has_halo || waste <= cpu::max_waste) && (spanned == 0 || tiles.count() >= team_.size);
    }

    /// A costly program on one thread may be a model's call for one block, and the other blocks follow.
    double bytes_before_reuse() const {
        if constexpr (point_cost<program> > long_scan_cost) {
            thread_local block_loop calls;
            if (team_.size == 1)
                return calls.bytes_with(address_of(item<0>(work_.arguments.members).cursor), bytes_moved());
        }
        return bytes_moved();
    }

    double bytes_moved() const {
        box<rank> const& whole = work_.bounds();
        auto const bytes = [&]<class Member>(Member const& data) {
            double total = addressable<typename Member::cursor_type> ? sizeof(typename Member::element_type) : 0;
            for (int axis = 0; axis < rank; ++axis)
                if (data.stride_values()[axis] != 0) total *= static_cast<double>(whole.size(axis));
            return total;
        };
        return work_.arguments.members.unpack([&](auto const&... each) {
            double sum = 0;
            for (double const own : {bytes(each)...}) sum += own;
            return sum;
        });
    }

    void run_by_tiles(tiling<rank> const& tiles) const {
        kernels const all(work_, tiles.largest());
        scratch_memory const scratch(all.scratch_bytes() * team_.size, work_.site);
        team_.run([&](int thread, int threads) {
            auto regions = work_.regions;
            tiles.for_each(thread, threads, row_axis, [&](box<rank> const& part) {
                regions.move_to(part);
                all.for_each_group(regions, scratch.data() + all.scratch_bytes() * thread,
                                   [&]<class Bound>(index, Bound const& work) {
                                       if (!work.bounds().empty())
                                           sweep<Lanes>(work, Bound::kernel_type::is_last && stream_);
                                   });
            });
            finish_streaming();
        });
    }

    void run_by_kernels() const {
        kernels const all(work_, work_.bounds());
        scratch_memory const scratch(all.scratch_bytes(), work_.site);
        all.for_each_group(work_.regions, scratch.data(), [&](index, auto const& work) {
            sweep_in_parallel<Lanes>(work, team_, stream_, {work_.tile.columns, tile_rows()});
        });
    }

    Job const& work_;
    thread_team team_;
    bool stream_;
};

}  // namespace isotach::detail
