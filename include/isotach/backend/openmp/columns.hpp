// Column kernels on threads. Columns can differ greatly in cost, so each thread takes the next tile when it is free.
// A tile is a run of neighbours along axis 0, which find the cache lines that the first of them has loaded.
#pragma once

#include <isotach/backend/openmp/copied_columns.hpp>
#include <isotach/backend/openmp/team.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/storage/host_memory.hpp>

namespace isotach::detail {

template <int Rank>
constexpr tiling<Rank> column_tiles(box<Rank> const& columns, int threads) {
    // Tiles shrink to balance the load, but share cache lines only where some thread would otherwise have none.
    constexpr index line = 16;
    double const each = columns.volume() / threads;
    index size = 8 * line;
    while (size > 1 && each < static_cast<double>(size > line ? 32 * size : size)) size /= 2;

    point<Rank> shape;
    auto unit = point<Rank>::all(1);
    unit[0] = min_of(size, line);
    for (int axis = 0; axis < Rank; ++axis) {
        shape[axis] = min_of(size, columns.size(axis));
        size /= shape[axis];
    }
    return {columns, shape, unit, 1};
}

template <class Job>
void run_columns_on_threads(Job const& work, thread_team const& all, call_site site) {
    // A body's cost is unknown, so even two columns may be worth a team.
    thread_team const team = work.columns().volume() > 1 ? all : all.alone();
    int const threads = team.size;
    box<Job::rank> const columns{{}, work.columns().hi - work.columns().lo};
    auto const tiles = column_tiles(columns, threads);
    copied_columns<Job> const runner(work);
    index const own_bytes = work.scratch_bytes + runner.bytes();
    memory<host_memory>::scratch const scratch(own_bytes * threads, site);
    alignas(64) index taken = 0;
    team.run([&](int thread, int) {
        scratch_view const place{scratch.data() + own_bytes * thread};
        // Beyond 2^30 tiles, a share holds several.
        int const shares = static_cast<int>(min_of(tiles.count(), index{1} << 30));
        for (index next = 0; (next = __atomic_fetch_add(&taken, 1, __ATOMIC_RELAXED)) < shares;)
            tiles.for_each(static_cast<int>(next), shares, 0, [&](box<Job::rank> const& tile) {
                column_exit::finishes([&](column_exit way_out) {
                    point<Job::rank> row = tile.lo;
                    do runner.run(row, tile.size(0), place.memory + work.scratch_bytes, place, way_out);
                    while (advance_in(tile, row, 1));
                });
            });
    });
}

}  // namespace isotach::detail
