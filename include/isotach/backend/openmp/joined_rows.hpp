// Short rows as one long row, for a kernel that reads only the point itself. Starting a row costs as much as a few
// packs.
#pragma once

#include <isotach/kernel/kernel_sequence.hpp>
#include <isotach/sid/blocks.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Longer rows gain more from being taken several at a time (Intel Xeon).
inline constexpr index max_joined_length = 256;

/// Whether each member is an array that is read at the point itself, or is the same on a whole plane.
template <class Kernel, class Arguments>
inline constexpr bool can_join_rows = []<int... M>(std::integer_sequence<int, M...>) {
    constexpr auto const& graph = Kernel::program::graph;
    if (Kernel::guard_count > 0 || Kernel::is_scan || Kernel::slides || graph.mesh_axis >= 0) return false;
    auto const offsets = possible_offsets(graph, Kernel::io);
    bool const are_arrays[] = {std::is_pointer_v<typename Arguments::template member_type<M>::cursor_type>...};
    axis_set const axes[] = {Arguments::template member_type<M>::axes...};
    for (int m = 0; m < Arguments::size; ++m) {
        auto const& read = offsets.of_source[graph.nodes[Kernel::io.node_of(m)].stage];
        bool const is_pointwise = are_arrays[m] && read == extent<Arguments::rank>::of({});
        if ((axes[m] & 3) != 0 && !is_pointwise) return false;
    }
    return true;
}(std::make_integer_sequence<int, Arguments::size>{});

/// Joins them where each array's next row starts at the end of one.
template <class Kernel, class Arguments>
    requires(can_join_rows<Kernel, Arguments> && block_axis_of<Arguments> < 0)
bound_kernel<Kernel, Arguments> with_joined_rows(bound_kernel<Kernel, Arguments> work) {
    auto& points = work.arguments.where.box;
    index const length = points.size(0);
    bool const adjoin = work.arguments.members.unpack([&](auto const&... each) {
        bool all = length <= max_joined_length;
        for (auto const& strides : {each.stride_values()...}) all &= strides[1] == strides[0] * length;
        return all;
    });
    if (adjoin) points.hi[0] = points.lo[0] + length * points.size(1), points.hi[1] = points.lo[1] + 1;
    return work;
}

template <class Bound>
Bound const& with_joined_rows(Bound const& work) {
    return work;  // NOLINT(bugprone-return-const-ref-from-parameter): callers hold their argument.
}

}  // namespace isotach::detail
