// Where a register tile can run without testing its guards. That is nearly everywhere, and with many arrays the tests
// would take longer than the arithmetic.
#pragma once

#include <isotach/kernel/kernel_sequence.hpp>
#include <isotach/kernel/unguarded_range.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

/// An `Access` for which kernel/register_tile.hpp leaves out the guards.
template <class Access>
struct unguarded : Access {
    static constexpr bool is_unguarded = true;
};

/// With fewer guarded arrays, a second copy of the code does not pay for its compile time.
template <class Kernel>
inline constexpr bool has_many_guards = [] {
    int count = 0;
    for (int m = 0; m < Kernel::guard_count; ++m)
        if (Kernel::guarded_axes.of[m] != 0 &&
            (m < Kernel::target_count || Kernel::program::graph.nodes[Kernel::io.node_of(m)].is_array()))
            ++count;
    return count >= 4;
}();

/// What a register tile needs of a guard.
template <int Rank>
struct guard_demand {
    extent<Rank> touched;
    axis_set axes = 0;  // Along which it must lie inside. Along the others, the guard only needs points.
    bool is_guarded = false;
    bool is_target = false;  // Nothing is stored outside the kernel's box anyway.
    bool spills = false;     // Whether one lane inside is enough.
};

template <class Tiled, class Arguments, int M>
constexpr guard_demand<Arguments::rank> demand_on() {
    using data = typename Arguments::template member_type<M>;
    constexpr auto const& graph = Tiled::program::graph;
    constexpr int node = member_at<Tiled, M>.node;
    constexpr auto own = tile_shape{1, Tiled::rows, Tiled::row_axis}.points<Arguments::rank>();
    guard_demand<Arguments::rank> made{own, member_at<Tiled, M>.guarded_axes & data::axes};
    made.is_target = M < Tiled::target_count;
    made.is_guarded = member_at<Tiled, M>.guarded_axes != 0 && (made.is_target || graph.nodes[node].is_array()) &&
                      !keeps_guard<Tiled, Arguments, M>;
    if (made.is_target) return made;
    made.spills = data::padded;
    made.touched = source_at<Tiled, node>.bounds;
    if (int const mesh = graph.mesh_axis; Tiled::is_indirect) {
        made.touched = made.touched.with(mesh, own.lo[mesh], own.hi[mesh]);
        // Neighbours are clamped, and not guarded.
        if (!Tiled::io.direct.has(graph.nodes[node].stage)) made.axes &= ~only_axis(mesh);
    }
    return made;
}

/// `corners` are those of register tiles with `width` lanes along x, and count from the lower corner of `bounds`.
template <int Rank>
[[gnu::noinline]] box<Rank> unguarded_among(box<Rank> corners, box<Rank> const& bounds, index width,
                                            guard<Rank> const* guards, guard_demand<Rank> const* demands, int count) {
    for (int m = 0; m < count; ++m) {
        auto const& [touched, axes, is_guarded, is_target, spills] = demands[m];
        if (!is_guarded) continue;
        if (guards[m].size[0] == 0) return {};
        for (int axis = 0; axis < Rank; ++axis) {
            if (!has_axis(axes, axis)) continue;
            index const lo = static_cast<int>(guards[m].lo[axis] - static_cast<std::uint32_t>(bounds.lo[axis]));
            index const hi = lo + guards[m].size[axis];
            index const more = axis == 0 ? width - 1 : 0;
            if (!is_target || lo > 0)
                corners.lo[axis] = max_of(corners.lo[axis], lo - touched.lo[axis] - (spills ? more : 0));
            if (!is_target || hi < bounds.size(axis))
                corners.hi[axis] = min_of(corners.hi[axis], hi - touched.last(axis) - (spills ? 0 : more));
        }
    }
    return corners;
}

/// The corners of the register tiles of contiguous packs that need no guard. They count from the kernel's own.
template <class Tiled, class Kernel, class Arguments>
box<Arguments::rank> unguarded_corners(bound_kernel<Kernel, Arguments> const& work, index width) {
    box<Arguments::rank> const all{{{-width}}, work.bounds().hi - work.bounds().lo};
    if constexpr (!Kernel::guarded_axes.any)
        return all;
    else
        return [&]<int... M>(std::integer_sequence<int, M...>) {
            static constexpr guard_demand<Arguments::rank> demands[] = {demand_on<Tiled, Arguments, M>()...};
            return unguarded_among(all, work.bounds(), width, work.guards.of, demands, Arguments::size);
        }(std::make_integer_sequence<int, Arguments::size>{});
}

}  // namespace isotach::detail
