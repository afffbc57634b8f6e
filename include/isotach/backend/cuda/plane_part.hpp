// One part of a kernel with windows of planes (plan/planes.hpp), as a thread computes it: on its own layers, and at the
// points round its block's tile.
#pragma once

#include <isotach/backend/cuda/plane_memory.hpp>
#include <isotach/backend/cuda/take_tiles.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Guards all that it loads, since tiles overhang a kernel's box, and start before it.
template <class Kernel>
struct guarded_everywhere : Kernel {
    static constexpr int guard_count = Kernel::target_count + Kernel::io.loaded.count;
    static constexpr auto guarded_axes = [] {
        auto all = Kernel::guarded_axes;
        for (int m = Kernel::target_count; m < guard_count; ++m)
            all.of[m] |= only_axis(0) | only_axis(Kernel::row_axis) | only_axis(Kernel::plan::fusion.layer_axis);
        all.any = true;
        return all;
    }();
};

/// Along an axis that needed no guard, a member has all that the kernel's box can read.
template <class Kernel, class Arguments>
bound_kernel<guarded_everywhere<Kernel>, Arguments> with_guards_everywhere(
    bound_kernel<Kernel, Arguments> const& work) {
    static constexpr auto offsets = possible_offsets(Kernel::program::graph, Kernel::io);
    bound_kernel<guarded_everywhere<Kernel>, Arguments> made{work.arguments, {}};
    for (int m = 0; m < Arguments::size; ++m) {
        int const source = Kernel::program::graph.nodes[Kernel::io.node_of(m)].stage;
        auto& own = made.guards.of[m];
        own = guard(work.bounds() + offsets.of_source[source]);
        if constexpr (Kernel::guard_count > 0) own.narrow(work.guards.of[m], Kernel::guarded_axes.of[m]);
        if constexpr (Kernel::is_scaled)
            if (m >= Kernel::target_count && Kernel::io.read_indirectly.has(source)) own = work.guards.of[m];
    }
    return made;
}

/// A part as a kernel of its own. Its members have the places that they have in the whole.
template <class Kernel, int Part>
struct part_in_planes : Kernel {
    static constexpr bool slides = false;
    static constexpr auto io = [] {
        bool const is_stage = Part != planes_of<Kernel>.targets;
        kernel_io made(Kernel::program::graph, Kernel::io, is_stage ? Part : -1);
        made.targets = Kernel::io.targets;
        for (int n = 0; is_stage && n < made.targets.count; ++n) made.targets.nodes[n] = Part;
        made.loaded = Kernel::io.loaded;
        return made;
    }();
};

/// Reads a window. With `Owned` layers, the thread has its point's column and those above it in registers.
template <class Tiled, int Node, class Lanes, int Owned, class = this_source>
struct plane_reader {
    using domain_type = typename Tiled::arguments_type::domain_type;
    using result = node_value<typename Tiled::kernel_type, Lanes, Node>;

    plane_memory<Tiled>& memory;
    int x, layer;
    offset<domain_type::rank> at;

    /// What is read at an offset that data decides has no window. But a read of one element of an array is compiled
    /// for all the others too.
    template <class... Shifts>
    [[gnu::always_inline]] constexpr result operator()([[maybe_unused]] Shifts... shifts) const {
        if constexpr ((is_data_shift<Shifts> || ...)) {
            return {};
        } else {
            constexpr plane_ring ring = ring_at<Tiled, Node>;
            auto const by = moved<domain_type>(at, shifts...);
            int const up = by.along[Tiled::kernel_type::plan::fusion.layer_axis];
            int const row = by.along[Tiled::kernel_type::row_axis];
            // A thread with one layer is short of registers, and leaves even its own values of a stage to the ring.
            constexpr bool spares = Tiled::layers == 1 && !ring.is_loaded;
            if constexpr (ring.depth > 0)
                if (by.along[0] != 0 || up < 0 || up >= Owned || (spares && row >= ring.first_shared))
                    return {std::in_place, memory.template shared<Node>(x + by.along[0], layer + up, row)};
            return {std::in_place, memory.template own<Node>(up, row)};
        }
    }
};

template <class Tiled, class Lanes, int Owned, int Lead>
struct plane_access : thread_access<1, Tiled::kernel_type::row_axis, Lanes> {
    template <int Node>
    static constexpr bool has_window = ring_at<Tiled, Node>.is_held;

    plane_memory<Tiled>& windows;
    int x, layer;

    template <int Node, int Rank>
    [[gnu::always_inline]] constexpr plane_reader<Tiled, Node, Lanes, Owned> window(offset<Rank> at) const {
        at.along[Tiled::kernel_type::row_axis] += Lead;
        return {windows, x, layer, at};
    }
};

/// Where a thread computes: at `x` and `layer` of the tile, in the strip that starts at `corner` of the kernel's box.
template <class Tiled, class Arguments = typename Tiled::arguments_type>
struct plane_site {
    bound_kernel<typename Tiled::kernel_type, Arguments> const& work;
    plane_memory<Tiled>& memory;
    offset<Arguments::rank> const& corner;
    int x, layer;
};

template <class Tiled, int Part>
class plane_part {
    using kernel_type = typename Tiled::kernel_type;
    using arguments_type = typename Tiled::arguments_type;
    using site = plane_site<Tiled>;
    static constexpr int rank = arguments_type::rank;
    static constexpr int layer_axis = kernel_type::plan::fusion.layer_axis;
    static constexpr bool is_stage = Part != planes_of<kernel_type>.targets;
    static constexpr plane_source<rank> needs = planes_of<kernel_type>.of[Part];
    static constexpr int lead = needs.lead();
    static constexpr int result_count =
        is_stage ? kernel_type::program::graph.body(Part).results : kernel_type::target_count;
    using results = std::make_integer_sequence<int, result_count>;

    template <int Layers>
    using shaped = tiled_kernel<part_in_planes<kernel_type, Part>, 1, 1, 0, -1, Layers>;
    template <int N>
    static constexpr int node = is_stage ? Part + N : kernel_type::io.targets[N];

    template <int... N>
    static auto no_values(std::integer_sequence<int, N...>)
        -> tuple<local_array<node_value<kernel_type, one_lane, node<N>>, Tiled::layers>...>;
    using usual_lane = lane_for<is_rich_in_divisions<part_in_planes<kernel_type, Part>>>;
    using values_type = decltype(no_values(results{}));

public:
    static constexpr tile_rim rim{needs.area, layer_axis};
    static constexpr bool has_rim = rim.count(1) > 0;

    /// On the thread's own layers.
    __device__ __forceinline__ static void take(site const& own) {
        values_type values;
        with_care_after_doubt<usual_lane>(
            [&]<class Lanes>(Lanes) { compute<Lanes, Tiled::layers>(own, values, results{}); });
        if constexpr (is_stage) {
            share<Tiled::layers>(own, values, results{});
        } else {
            auto const sizes = own.work.bounds().hi - own.work.bounds().lo;
            int const layers = static_cast<int>(sizes[layer_axis]) - own.corner[layer_axis] - own.layer;
            if (own.memory.now >= 0 && own.corner[0] + own.x < static_cast<int>(sizes[0]) && layers > 0)
                with_tile<one_lane, Tiled::layers>(own, [&](auto const& tile) { tile.store(values); }, layers);
        }
    }

    /// Computes and shares one point of the rim, if that has so many.
    __device__ __forceinline__ static void take_rim(site point, int number) {
        constexpr tile_rim round = rim;
        int const layers = plane_memory<Tiled>::block_layers();
        if (number >= round.count(layers)) return;
        round.find(number, layers, point.x, point.layer);
        values_type values;
        with_care_after_doubt<usual_lane>([&]<class Lanes>(Lanes) { compute<Lanes, 0>(point, values, results{}); });
        share<1>(point, values, results{});
    }

private:
    static constexpr bool is_shared = needs.is_shared();

    template <class Lanes, int Owned, class Use>
    __device__ __forceinline__ static void with_tile(site const& where, Use const& use,
                                                     int layers_in_box = Tiled::layers) {
        constexpr int layers = max_of(Owned, 1);
        using access = plane_access<Tiled, Lanes, Owned, lead>;
        offset<rank> by = where.corner;
        by.along[0] += where.x;
        by.along[layer_axis] += where.layer;
        by.along[kernel_type::row_axis] += where.memory.now + lead;
        point<rank> const at = lengthened(by);
        auto const& work = where.work;
        auto const cursor = work.arguments.at(at);
        access const thread{{1, 0, 1, layers_in_box}, where.memory, where.x, where.layer};
        tile_position<rank, kernel_type::guard_count> const place(work.guards, work.bounds().lo + at);
        locals<shaped<layers>, Lanes> held;
        scan_state<shaped<layers>, Lanes> none;
        use(register_tile<shaped<layers>, arguments_type, access>{work.arguments, cursor, thread, place, held, none});
    }

    template <class Lanes, int Owned, int... N>
    __device__ __forceinline__ static void compute(site const& where, values_type& values,
                                                   std::integer_sequence<int, N...>) {
        with_tile<Lanes, Owned>(where, [&](auto const& tile) {
            tile.template perform<true, true>();
            (keep<node<N>, Owned>(where, item<N>(values), tile.template values_of<node<N>>()), ...);
        });
    }

    template <int Node, int Owned, class Value, class Made>
    __device__ __forceinline__ static void keep([[maybe_unused]] site const& where,
                                                local_array<Value, Tiled::layers>& kept, Made const& made) {
#pragma unroll
        for (int layer = 0; layer < max_of(Owned, 1); ++layer) {
            kept.values[layer] = converted<Value>(made.values[layer]);
            if constexpr (is_stage && Owned > 0) where.memory.template own<Node>(layer, lead) = kept.values[layer].data;
        }
    }

    template <int Layers, int... N>
    __device__ __forceinline__ static void share([[maybe_unused]] site const& where,
                                                 [[maybe_unused]] values_type const& values,
                                                 std::integer_sequence<int, N...>) {
        if constexpr (is_shared) {
#pragma unroll
            for (int n = 0; n < Layers; ++n)
                ((where.memory.template shared<node<N>>(where.x, where.layer + n, lead) =
                      item<N>(values).values[n].data),
                 ...);
        }
    }
};

}  // namespace isotach::detail
