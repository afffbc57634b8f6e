// The rings of a kernel's windows, in one thread's stack. Their pitch is a constant, and their packs are aligned like
// those of owning fields.
#pragma once

#include <isotach/backend/openmp/stream.hpp>
#include <isotach/kernel/tiled_kernel.hpp>
#include <isotach/plan/rings.hpp>
#include <isotach/sid/composite.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Kernel>
inline constexpr rings rings_of{Kernel::program::graph, Kernel::io, Kernel::row_axis};

/// A ring as one part sees it: the `Rows` rows from `First` on, counted from the row that the part is at.
template <class T, int RowAxis, int First, int Rows, int Depth, index Pitch, class... Strides>
struct ring_member : member<T*, true, Strides...> {
    index row_start[Rows];

    template <class Number>
    [[gnu::always_inline]] constexpr index distance(coordinates<Number, sizeof...(Strides)> const& by) const {
        return row_start[by.along[RowAxis] - First] + member<T*, true, Strides...>::distance(by);
    }

    [[gnu::always_inline]] constexpr void turn_to(index row) {
        for (int n = 0; n < Rows; ++n) row_start[n] = floor_modulo<index>(row + First + n, Depth) * Pitch;
    }
};

template <class Kernel, int Width>
class ring_memory {
    using program = typename Kernel::program;
    static constexpr auto const& plan = rings_of<Kernel>;
    static constexpr int rank = program::rank;
    static constexpr int row_axis = Kernel::row_axis;
    static constexpr index wanted_bytes = 64 << 10;

    static constexpr int stage_of(int node) { return program::graph.nodes[node].stage; }
    static constexpr extent<rank> region(int node) { return plan.region(stage_of(node)); }

    /// The rows in the rings of one node along the axes before `end`.
    static constexpr index lines(int node, int end = rank) {
        index count = plan.window_of(stage_of(node)).depth();
        for (int axis = 1; axis < end; ++axis) count *= axis == row_axis ? 1 : region(node).size(axis);
        return count;
    }

    /// The bytes of the rings before the node `end`, if a line of each has `length(node)` elements.
    static constexpr index bytes_before(int end, auto const& length) {
        index bytes = 0;
        for (int node = 0; node < end; ++node)
            if (Kernel::io.windows.has(stage_of(node)))
                bytes += ceil_divide(lines(node) * length(node) * program::element_bytes[node], cache_line_bytes) *
                         cache_line_bytes;
        return bytes;
    }

    static constexpr index point_bytes = bytes_before(program::graph.size, [](int) { return index{64}; }) / 64;

public:
    static constexpr index max_length = min_of<index>(max_of<index>(wanted_bytes / point_bytes / 64, 2), 16) * 64;

    /// For a strip that is `length` points wide, and starts at the index `first`.
    ring_memory(index first, index length) : skew_(floor_modulo<index>(first, Width)) {
        [&]<int... N>(std::integer_sequence<int, N...>) {
            (clear_ends<Kernel::io.computed[N]>(length), ...);
        }(std::make_integer_sequence<int, Kernel::io.computed.count>{});
    }

    /// The ring of `Node` for a part that touches `Rows` rows from `First` on.
    template <int Node, int First, int Rows>
    auto member_for() {
        return [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
            return ring_member<element<Node>, row_axis, First, Rows, plan.window_of(stage_of(Node)).depth(),
                               pitch(Node), std::integral_constant<index, stride(Node, Axis)>...>{
                {first_line<Node>() - ((Axis == 0 ? 0 : stride(Node, Axis) * region(Node).lo[Axis]) + ...), {}}, {}};
        }(std::make_integer_sequence<int, rank>{});
    }

private:
    template <int Node>
    using element = typename program::template element<Node>;

    /// Loads reach up to two widths beyond the ends of a part's rows.
    static constexpr index margin(int length) { return (ceil_divide(max_of(length, 0), Width) + 2) * index{Width}; }
    static constexpr index pitch(int node) {
        return margin(-region(node).lo[0]) + Width + max_length + margin(region(node).last(0));
    }
    static constexpr index stride(int node, int axis) {
        return axis == 0 ? 1 : axis == row_axis ? 0 : lines(node, axis) * pitch(node);
    }

    template <int Node>
    element<Node>* first_line() {
        constexpr index start = bytes_before(Node, pitch);
        constexpr index before = margin(-region(Node).lo[0]);
        return reinterpret_cast<element<Node>*>(memory_ + start) + before + skew_;
    }

    /// What the stack held would be subnormal numbers, which slow down the lanes that are dropped.
    template <int Node>
    void clear_ends([[maybe_unused]] index length) {
        if constexpr (Kernel::io.windows.has(stage_of(Node))) {
            constexpr extent<rank> box = region(Node);
            constexpr index step = pitch(Node);
            constexpr index count = lines(Node);
            for (index line = 0; line < count; ++line) {
                element<Node>* const row = first_line<Node>() + line * step;
                for (int n = 0; n < Width; ++n) row[box.lo[0] - Width + n] = row[length + box.last(0) + n] = {};
            }
        }
    }

    index skew_;
    alignas(cache_line_bytes) std::byte memory_[bytes_before(program::graph.size, pitch)];
};

}  // namespace isotach::detail
