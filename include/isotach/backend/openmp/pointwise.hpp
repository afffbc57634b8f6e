// One thread's loops over a kernel that does little but read at neighbours, with the mesh along its rows. Filling packs
// lane by lane would take longer than their arithmetic saves, so it goes point by point.
#pragma once

#include <isotach/backend/openmp/indirect.hpp>
#include <isotach/backend/openmp/lines.hpp>
#include <isotach/core/pack.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/register_tile.hpp>

namespace isotach::detail {

/// One point, which takes its functions from the packs `Lanes`, so that no plan changes a result.
template <class Lanes>
struct single_lane : one_lane {
    template <class Operation, class T, class... Operands>
    [[gnu::always_inline]] static auto compute(Operands... operands) {
        if constexpr (Operation::cost >= Lanes::smallest_call)
            return Lanes::template lane<typename Operation::template result_type<T>>(
                Lanes::template compute<Operation, T>(Lanes::template broadcast<T>(operands)...), 0);
        else
            return Operation::on(operands...);
    }
};

/// The `Access` of kernel/register_tile.hpp.
template <class Lanes, int RowAxis>
struct point_access {
    using lanes = single_lane<Lanes>;
    static constexpr int row_axis = RowAxis;
    static constexpr int lane_axis = 0;
    static constexpr bool branches = true;
    static constexpr int rows = 1;

    bool is_whole() const { return true; }
    int lane_to_read(int) const { return 0; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load(Member const& data, Cursor const& row, int x,
                                     lane_mask open = lane_mask::everywhere()) const {
        return open.admits(0) ? read_padded(row + index{item<0>(data.strides)} * x)
                              : widened<typename Member::element_type>{};
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] void store(Member const&, T* row, Value const* values,
                                      lane_mask open = lane_mask::everywhere()) const {
        if (open.admits(0)) write_element(row, *values);
    }
};

/// With many arrays, packs win all the same: they share each address, and can prefetch (Intel Xeon).
template <class Kernel, class Lanes, class Arguments>
constexpr bool goes_by_points() {
    if constexpr (Kernel::is_indirect && !Kernel::is_scan && Kernel::program::graph.mesh_axis == 0 &&
                  !has_fast_indirect_loads<Lanes> && column_axis<Kernel, Arguments> < 0)
        return Arguments::arrays_along(Kernel::row_axis) <= 6 &&
               tiled_kernel<Kernel, 1, 1>::order.cost <= 4 * tiled_kernel<Kernel, 1, 1>::order.loads;
    else
        return false;
}

/// Register tiles of several levels measured slower, as each level adds a stream for every neighbour. A tile's indices
/// stay in the cache instead.
template <class Lanes, class Kernel, class Arguments>
[[gnu::noinline, gnu::flatten]] void sweep_points(bound_kernel<Kernel, Arguments> const work) {
    using shaped = tiled_kernel<Kernel, 1, 1>;
    using access = point_access<Lanes, Kernel::row_axis>;
    scan_state<shaped, typename access::lanes> none;
    point<Arguments::rank> at = work.bounds().lo;
    do {
        for (at[0] = work.bounds().lo[0]; at[0] < work.bounds().hi[0]; ++at[0])
            register_tile<shaped, Arguments, access>::run(work.arguments, work.arguments.at(at - work.bounds().lo),
                                                          access{}, {work.guards, at}, none);
    } while (advance_in(work.bounds(), at, 1));
}

}  // namespace isotach::detail
