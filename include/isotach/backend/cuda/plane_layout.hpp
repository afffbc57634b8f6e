// Where a block keeps the rings of a kernel with windows of planes (plan/planes.hpp). The rings of what it loads lie
// side by side, a line for each layer, and so do those of its stages. So all offsets are constants, however many layers
// a block has. This is plain code, which also runs without a GPU.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/kernel/tiled_kernel.hpp>
#include <isotach/plan/planes.hpp>
#include <isotach/sid/concept.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Kernel>
inline constexpr planes planes_of{Kernel::program::graph, Kernel::io, Kernel::plan::fusion.axes()};

/// Of one node. Without a `depth` it has only registers.
struct plane_ring {
    bool is_held = false;  // Otherwise it is read where it lies.
    bool is_loaded = false;
    int first_row = 0, lead = 0, first_step = 0;
    int depth = 0;         // In planes.
    int first_shared = 0;  // The row in the oldest of them.
    int vector = 1;        // The elements that one copy moves.
    int before = 0;        // The elements of a line before the tile's first,
    int length = 0;        // and all of them.
    int start = 0;         // In bytes, within the line of all rings.
};

/// The rings of loads, or those of stages.
struct ring_group {
    int pitch = 0;  // In bytes.
    extent<1> layers = extent<1>::of({});

    /// With an odd number of vectors in a line, the layers of one x spread over the banks.
    constexpr int padded_pitch() const { return pitch == 0 ? 0 : pitch | 16; }
    constexpr int bytes(int block_layers) const { return padded_pitch() * (block_layers + layers.spread(0)); }
};

/// The points of a part's area that lie round the tile. Whole lines below and above it come first.
struct tile_rim {
    int left, beside, below, lines;

    template <int Rank>
    constexpr tile_rim(extent<Rank> const& area, int layer_axis)
        : left(-area.lo[0]), beside(area.spread(0)), below(-area.lo[layer_axis]), lines(area.spread(layer_axis)) {}

    constexpr int count(int block_layers) const { return lines * warp_lanes + beside * (block_layers + lines); }

    [[gnu::always_inline]] constexpr void find(int number, int block_layers, int& x, int& layer) const {
        if (beside == 0 || (lines > 0 && number < lines * warp_lanes)) {
            x = number & (warp_lanes - 1);
            layer = (lines == 1 ? 0 : number / warp_lanes) - below;
            if (layer >= 0) layer += block_layers;
        } else {
            auto const rest = static_cast<unsigned>(number - lines * warp_lanes);
            x = static_cast<int>(rest % beside) - left;
            layer = static_cast<int>(rest / beside) - below;
            if (x >= 0) x += warp_lanes;
        }
    }
};

struct plane_limits {
    int ahead;                      // The planes that are on their way.
    int wanted_layers, most_bytes;  // A block with so many layers may take so much, on the best of GPUs,
    int least_layers, least_bytes;  // and one with so few must fit the least.
};

/// What a node's member allows: 0 if it cannot be copied to a ring, and otherwise the elements of one copy.
template <class Member, axis_set Axes>
inline constexpr int copy_width = [] {
    using element = typename Member::element_type;
    if constexpr (!std::is_pointer_v<typename Member::cursor_type> || !std::is_arithmetic_v<element> ||
                  sizeof(element) < 4 || (Member::axes & Axes) != Axes)
        return 0;
    else
        return Member::padded && std::is_same_v<typename Member::first_stride, unit_stride> ? 16 / sizeof(element) : 1;
}();

template <class Kernel, class Arguments>
struct plane_layout {
    static constexpr auto const& graph = Kernel::program::graph;
    static constexpr auto const& plan = planes_of<Kernel>;
    static constexpr int layer_axis = Kernel::plan::fusion.layer_axis;

    coordinates<plane_ring, graph.size> of;
    ring_group loads, stages;
    int first_step = 0;

    constexpr explicit plane_layout(plane_limits limits) {
        for (int node = 0; node < graph.size; ++node)
            if (Kernel::io.windows.has(graph.nodes[node].stage)) of[node] = ring_for(node, stages, 0, 1);
        // What is read in other columns gains most.
        for (bool const is_shared : {true, false})
            for (int n = 0; n < Kernel::io.loaded.count; ++n)
                if (int const node = Kernel::io.loaded[n]; source(node).is_shared() == is_shared)
                    add_load(node, widths.along[Kernel::target_count + n], limits);
        for (plane_ring const& each : of.along) first_step = min_of(first_step, each.first_step);
    }

    constexpr int bytes(int block_layers) const { return loads.bytes(block_layers) + stages.bytes(block_layers); }

    /// Whether there are arrays that vary along the three axes, and each has a ring.
    constexpr bool holds_all() const { return loads.pitch > 0 && !lacks_ring_; }

private:
    bool lacks_ring_ = false;

    static constexpr auto widths = []<int... M>(std::integer_sequence<int, M...>) {
        constexpr axis_set axes = only_axis(0) | only_axis(Kernel::row_axis) | only_axis(layer_axis);
        return coordinates<int, sizeof...(M)>{{copy_width<typename Arguments::template member_type<M>, axes>...}};
    }(std::make_integer_sequence<int, Arguments::size>{});

    static constexpr auto const& source(int node) { return plan.of[graph.nodes[node].stage]; }

    constexpr void add_load(int node, int vector, plane_limits limits) {
        if (vector == 0 || !graph.nodes[node].is_array()) return;
        if (!source(node).is_listed) {
            lacks_ring_ = true;
            return;
        }
        plane_layout larger = *this;
        larger.of[node] = ring_for(node, larger.loads, limits.ahead, vector);
        if (larger.bytes(limits.wanted_layers) <= limits.most_bytes &&
            larger.bytes(limits.least_layers) <= limits.least_bytes)
            *this = larger;
        else
            lacks_ring_ = true;
    }

    /// Adds it to the group. Only loads run `ahead`.
    static constexpr plane_ring ring_for(int node, ring_group& group, int ahead, int vector) {
        auto const& needs = source(node);
        plane_ring made{true, ahead > 0, needs.rows.lo[0], needs.lead(), plan.first_step(graph.nodes[node].stage)};
        if (!made.is_loaded && !needs.is_shared()) return made;
        made.first_shared = min_of(needs.first_shared, made.lead);
        made.depth = made.lead + ahead + 1 - made.first_shared;
        made.vector = vector;
        made.before = ceil_divide(-needs.area.lo[0], vector) * vector;
        // A tile can start anywhere in a vector.
        made.length = ceil_divide(made.before + vector - 1 + warp_lanes + needs.area.last(0), vector) * vector;
        made.start = group.pitch;
        group.pitch += ceil_divide<int>(made.depth * made.length * Kernel::program::element_bytes[node], 16) * 16;
        group.layers.extend({{{needs.area.lo[layer_axis]}}, {{needs.area.hi[layer_axis]}}});
        return made;
    }
};

}  // namespace isotach::detail
