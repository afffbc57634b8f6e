// The plain loop over points on a GPU: a thread a point.
#pragma once

#include <isotach/backend/cuda/grid.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/kernel/points.hpp>

#include <cstdint>

namespace isotach::detail {

/// Deals the points of a box to threads.
template <int Rank>
struct point_grid : work_grid<Rank> {
    point<Rank> corner;

    explicit point_grid(box<Rank> const& points) : work_grid<Rank>(points.hi - points.lo), corner(points.lo) {}

    __device__ __forceinline__ point<Rank> point_of(std::uint32_t number) const {
        auto const work_item = this->work_item(number);
        point<Rank> at = corner;
        for (int axis = 0; axis != Rank; ++axis) at[axis] += work_item[axis];
        return at;
    }
};

template <class Visit>
inline constexpr bool visits_columns = requires { typename Visit::column_visitor; };

/// Whether the time of one loop says nothing about the next, as when data decides how long a column takes.
template <class Visit>
inline constexpr bool has_unknown_cost = visits_columns<Visit> || requires { typename Visit::of_unknown_cost; };

/// The largest block whose threads can have their budget, or 0 without one. A multiprocessor has 512 registers for each
/// lane of its four schedulers, and deals them by eights.
template <class Visit>
inline constexpr int threads_for_budget = 0;
template <class Visit>
    requires(Visit::registers > 0)
inline constexpr int threads_for_budget<Visit> = 4 * warp_lanes * (512 / (ceil_divide(Visit::registers, 8) * 8));

template <int Rank, class Visit>
struct point_task {
    static constexpr char const* what = visits_columns<Visit> ? "a column kernel" : "a loop over points";
    static constexpr int preferred_threads = 256;
    static constexpr int max_threads = threads_for_budget<Visit>, min_blocks = max_threads > 0 ? 1 : 0;

    point_grid<Rank> grid;
    Visit visit;

    __device__ __forceinline__ void operator()(std::uint32_t thread_block) const {
        if (std::uint32_t const number = thread_number(thread_block); number < grid.count)
            visit_point(grid.point_of(number), visit);
    }
};

template <int Rank, class Visit>
void launch_points(gpu_call const& call, box<Rank> const& bounds, Visit const& visit) {
    if (bounds.empty()) return;
    for_each_part(bounds, call.max_points(), [&](box<Rank> const& part) {
        point_grid<Rank> const grid(part);
        launcher<point_task<Rank, Visit>>(call, grid.count, visits_columns<Visit> ? call.thread_block : 0)
            .run({grid, visit}, has_unknown_cost<Visit> ? 0 : 1);
    });
}

}  // namespace isotach::detail
