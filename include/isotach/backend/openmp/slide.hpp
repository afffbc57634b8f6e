// One thread's loops over a kernel with windows. All its parts take turns at each pack of a row, so that the loads of
// the first and the stores of the last overlap with the arithmetic between them.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/backend/openmp/ring_memory.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/register_tile.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Rows between a prefetch and its use (Intel Xeon).
inline constexpr int rows_ahead = 4;

/// A part of a kernel (plan/rings.hpp), as a kernel of its own. It keeps the whole's guards, and rings have none.
template <class Kernel, int Stage>
struct kernel_part : Kernel {
    static constexpr kernel_io io{Kernel::program::graph, Kernel::io, Stage};
    static constexpr bool slides = false, is_scaled = io.is_scaled;
    static constexpr int target_count = io.targets.count;
    static constexpr int member_count = target_count + io.loaded.count;

    /// A member's place in the whole's composite, or -1 for a ring.
    static constexpr int place_of(int member) {
        if (member < target_count) return Stage == targets_part ? member : -1;
        int const loaded = Kernel::io.loaded.find(io.node_of(member));
        return loaded < 0 ? -1 : Kernel::target_count + loaded;
    }

    static constexpr typename Kernel::guarded_axes_type guarded_axes = [] {
        typename Kernel::guarded_axes_type kept;
        for (int m = 0; m < member_count; ++m) {
            kept.of[m] = place_of(m) < 0 ? 0 : Kernel::guarded_axes.of[place_of(m)];
            kept.any |= kept.of[m] != 0;
        }
        return kept;
    }();
    static constexpr int guard_count = guarded_axes.any || io.is_scaled ? member_count : 0;
};

template <class Kernel, class Arguments, class Lanes, bool Strided, int Stage,
          class Members = std::make_integer_sequence<int, kernel_part<Kernel, Stage>::member_count>>
class part_sweep;

template <class Kernel, class Arguments, class Lanes, bool Strided, int Stage, int... M>
class part_sweep<Kernel, Arguments, Lanes, Strided, Stage, std::integer_sequence<int, M...>> {
    using part = tiled_kernel<kernel_part<Kernel, Stage>, 1, 1>;
    using whole_pass = bound_kernel<Kernel, Arguments>;
    using memory_type = ring_memory<Kernel, Lanes::width>;
    using access = pack_access<Lanes, Kernel::row_axis, Strided, gains_by_splicing<part, Lanes>>;
    static constexpr int rank = Arguments::rank;
    static constexpr int row_axis = Kernel::row_axis;
    static constexpr index width = Lanes::width;
    static constexpr int lead = rings_of<Kernel>.lead(Stage);
    static constexpr extent<rank> region = rings_of<Kernel>.region(Stage);

    template <int Member>
    static auto bound(whole_pass const& whole, memory_type& memory) {
        constexpr int node = part::io.node_of(Member);
        constexpr auto touched = Member < part::target_count
                                     ? extent<rank>::of({})
                                     : part::order.bounds(part::program::graph.nodes[node].stage);
        if constexpr (part::place_of(Member) < 0)
            return memory.template member_for<node, touched.lo[row_axis], touched.size(row_axis)>();
        else
            return item<part::place_of(Member)>(whole.arguments.members);
    }

    using arguments_type =
        composite<host_memory, typename Arguments::domain_type,
                  decltype(bound<M>(std::declval<whole_pass const&>(), std::declval<memory_type&>()))...>;

public:
    /// `whole` is one point thick, but along x and across its rows.
    part_sweep(whole_pass const& whole, memory_type& memory)
        : arguments_{whole.arguments.where, {bound<M>(whole, memory)...}},
          length_(whole.bounds().size(0) + region.spread(0)) {
        if constexpr (part::guard_count > 0) guards_ = {{whole.guards.of[max_of(part::place_of(M), 0)]...}};
    }

    /// Moves to where the part is while the targets are at `row`, and returns the points along x that its packs then
    /// span.
    [[gnu::always_inline]] index start_row(index row) {
        row += lead;
        if (row < region.lo[row_axis] || row >= arguments_.where.box.size(row_axis) + region.last(row_axis))
            return end_ = 0;
        [[maybe_unused]] int const in_order[] = {(turn<M>(row), 0)...};
        for (int axis = 0; axis < rank; ++axis) first_[axis] = axis == row_axis ? row : region.lo[axis];
        row_ = arguments_.at(first_);
        skew_ = access::skew(arguments_.template near<0>(row_, {}));
        return end_ = skew_ + length_;
    }

    /// Computes the pack that lies `x` points after the row's first, on each line of the part's region.
    ISOTACH_DETAIL_PIECE void take_pack(index x, bool stream) const {
        if (x >= end_) return;
        index const place_x = x - skew_;
        point<rank> by{{access::template start_of<arguments_type>(place_x, length_)}};
        // A ring has room for whole packs.
        access const pack = Stage == targets_part || Strided
                                ? access{1, length_, place_x, by[0], stream && Stage == targets_part}
                                : access{1, width, 0, 0, false};
        box<rank> lines;
        for (int axis = 1; axis < rank; ++axis) lines.hi[axis] = region.size(axis);
        scan_state<part, Lanes> none;
        do {
            auto const cursor = moved(by, typename Arguments::domain_type{});
            if constexpr (!Strided) [[maybe_unused]]
                int const in_order[] = {(prefetch<M>(cursor), 0)...};
            register_tile<part, arguments_type, access>::run(arguments_, cursor, pack,
                                                             {guards_, arguments_.where.box.lo + first_ + by}, none);
        } while (is_thick && advance_in(lines, by, 1, row_axis));
    }

private:
    static constexpr bool is_thick = region.volume() > region.size(0) * region.size(row_axis);

    template <int Member>
    [[gnu::always_inline]] void turn([[maybe_unused]] index row) {
        if constexpr (part::place_of(Member) < 0) item<Member>(arguments_.members).turn_to(row);
    }

    template <class... Dims>
    [[gnu::always_inline]] auto moved(point<rank> const& by, domain<Dims...> const&) const {
        return (row_ + ... + (arguments_.stride(Dims{}) * by.along[domain<Dims...>::template axis<Dims>]));
    }

    template <int Member>
    [[gnu::always_inline]] void prefetch([[maybe_unused]] typename arguments_type::cursor_type const& cursor) const {
        if constexpr (Member >= part::target_count &&
                      rings_of<Kernel>.first_reader[member_at<part, Member>.node] == Stage)
            prefetch_member<part, rows_ahead, Member - part::target_count>(arguments_, cursor);
    }

    arguments_type arguments_;
    guard_list<rank, part::guard_count> guards_{};
    index length_;
    point<rank> first_;  // The row's first point, from the whole's.
    typename arguments_type::cursor_type row_{};
    index skew_ = 0, end_ = 0;
};

template <class... Parts>
ISOTACH_DETAIL_PIECE inline void slide_parts(index first_row, index rows, index width, bool stream, Parts... parts) {
    for (index row = first_row; row < rows; ++row) {
        index end = 0;
        ((end = max_of(end, parts.start_row(row))), ...);
        for (index x = 0; x < end; x += width) (parts.take_pack(x, stream), ...);
    }
}

template <class Lanes, bool Strided, class Kernel, class Arguments, int... N>
[[gnu::noinline, gnu::flatten]] void slide_down(bound_kernel<Kernel, Arguments> const work, bool stream,
                                                std::integer_sequence<int, N...>) {
    constexpr auto const& plan = rings_of<Kernel>;
    ring_memory<Kernel, Lanes::width> memory(work.bounds().lo[0], work.bounds().size(0));
    slide_parts(-plan.warm_up, work.bounds().size(Kernel::row_axis), Lanes::width, stream,
                part_sweep<Kernel, Arguments, Lanes, Strided, plan.stages[sizeof...(N) - 1 - N]>(work, memory)...,
                part_sweep<Kernel, Arguments, Lanes, Strided, targets_part>(work, memory));
}

/// Takes the box in strips that fit the rings.
template <class Lanes, bool Strided, class Kernel, class Arguments>
void slide_strips(bound_kernel<Kernel, Arguments> const& work, bool stream) {
    auto const& whole = work.bounds();
    index const length = whole.size(0);
    index const strips = ceil_divide(length, ring_memory<Kernel, Lanes::width>::max_length);
    auto corner = whole.lo;
    do {
        box<Arguments::rank> strip{corner, corner + point<Arguments::rank>::all(1)};
        strip.hi[Kernel::row_axis] = whole.hi[Kernel::row_axis];
        for (index n = 0; n < strips; ++n) {
            strip.lo[0] = whole.lo[0] + n * (length / strips) + min_of(n, length % strips);
            strip.hi[0] = strip.lo[0] + length / strips + (n < length % strips ? 1 : 0);
            slide_down<Lanes, Strided>(work.on(strip), stream,
                                       std::make_integer_sequence<int, rings_of<Kernel>.stages.count>{});
        }
    } while (advance_in(whole, corner, 1, Kernel::row_axis));
}

}  // namespace isotach::detail
