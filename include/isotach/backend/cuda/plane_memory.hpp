// One thread's view of a kernel's windows of planes: its own columns in registers, and the rings of its block.
#pragma once

#include <isotach/backend/cuda/access.hpp>
#include <isotach/backend/cuda/launch.hpp>
#include <isotach/backend/cuda/plane_kernel.hpp>
#include <isotach/kernel/kernel_sequence.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// To shared memory.
template <int Bytes>
__device__ __forceinline__ void start_copy(std::byte* to, void const* from) {
#if __CUDA_ARCH__ >= 800
    auto const address = static_cast<std::uint32_t>(__cvta_generic_to_shared(to));
    if constexpr (Bytes == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(from) : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" ::"r"(address), "l"(from), "n"(Bytes) : "memory");
#else
    using piece = std::conditional_t<Bytes == 16, uint4, std::conditional_t<Bytes == 8, uint2, uint1>>;
    *reinterpret_cast<piece*>(to) = *static_cast<piece const*>(from);
#endif
}

/// Ends a batch of copies, and waits until at most `Batches` are on their way.
template <int Batches>
__device__ __forceinline__ void await_copies() {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group; cp.async.wait_group %0;" ::"n"(Batches) : "memory");
#endif
}

template <class Tiled>
struct ring_entries : entries_of<Tiled::rings> {};

/// `Tiled` is a `plane_kernel`.
template <class Tiled, int Node>
inline constexpr plane_ring ring_at = ring_entries<Tiled>::template at<Node>();

template <class Tiled, class Nodes = std::make_integer_sequence<int, Tiled::held.count>>
class plane_memory;

template <class Tiled, int... N>
class plane_memory<Tiled, std::integer_sequence<int, N...>> {
    using kernel_type = typename Tiled::kernel_type;
    using arguments_type = typename Tiled::arguments_type;
    using work_type = bound_kernel<kernel_type, arguments_type>;
    static constexpr int rank = arguments_type::rank;
    static constexpr int row_axis = kernel_type::row_axis;
    static constexpr int layer_axis = kernel_type::plan::fusion.layer_axis;
    static constexpr int layers = Tiled::layers;
    static constexpr ring_group loads = Tiled::layout.loads, stages = Tiled::layout.stages;
    static constexpr int loads_pitch = loads.padded_pitch(), stages_pitch = stages.padded_pitch();
    static constexpr int loads_below = -loads.layers.lo[0], stages_below = -stages.layers.lo[0];
    static constexpr int loads_beyond = loads.layers.spread(0);
    static constexpr int first_step = Tiled::layout.first_step;

    template <int Node>
    using stored = typename value_for<typename kernel_type::program::template element<Node>, one_lane>::storage;

    template <int Node>
    struct columns {
        stored<Node> values[ring_at<Tiled, Node>.lead + 1 - ring_at<Tiled, Node>.first_row][layers]{};
    };

public:
    int now = 0;  // The targets' row in the strip.

    /// `first_x` is the index of the tile's first point.
    __device__ __forceinline__ explicit plane_memory(index first_x)
        : loads_(warp_scratch::on_chip() + loads_below * loads_pitch),
          stages_(warp_scratch::on_chip() + (block_layers() + loads_beyond) * loads_pitch +
                  stages_below * stages_pitch),
          skew_(static_cast<int>(first_x) & 3) {
        // What lies outside the arrays is computed and dropped, but should raise no doubts.
        int const vectors = (block_layers() + loads_beyond) * (loads_pitch / 16);
#pragma unroll 1
        for (int n = threadIdx.x; n < vectors; n += blockDim.x)
            reinterpret_cast<uint4*>(warp_scratch::on_chip())[n] = {};
        __syncthreads();
    }

    __device__ __forceinline__ static int block_layers() { return static_cast<int>(blockDim.x / warp_lanes) * layers; }

    /// Of the thread's first point in the tile.
    __device__ __forceinline__ int own_x() const { return static_cast<int>(thread_ % warp_lanes); }
    __device__ __forceinline__ int own_layer() const { return static_cast<int>(thread_ / warp_lanes) * layers; }

    /// The thread's own value of `Node`. Rows count from the targets'.
    template <int Node>
    [[gnu::always_inline]] constexpr auto& own(int layer, int row) {
        return item<Tiled::template place_of<Node>>(own_).values[row - ring_at<Tiled, Node>.first_row][layer];
    }

    /// That of any point, counted from the tile's corner.
    template <int Node>
    [[gnu::always_inline]] constexpr auto& shared(int x, int layer, int row) const {
        constexpr plane_ring ring = ring_at<Tiled, Node>;
        return *reinterpret_cast<stored<Node>*>(line<Node>(layer, row) +
                                                (x + skew_ % ring.vector + ring.before) * int{sizeof(stored<Node>)});
    }

    /// Starts to copy the planes that the step `ahead` of this one takes in. `corner` is the strip's, in the kernel's
    /// box.
    __device__ __forceinline__ void start_loads(work_type const& work, offset<rank> const& corner, int ahead) const {
        // Finding its way takes a thread longer than a copy, so each ring has warps of its own.
        constexpr std::uint32_t rings = max_of((int{ring_at<Tiled, Tiled::held[N]>.is_loaded} + ... + 0), 1);
        std::uint32_t const each = max_of(blockDim.x / (warp_lanes * rings), 1U) * warp_lanes;
        std::uint32_t first = 0;
        (start_load<Tiled::held[N]>(work, corner, ahead, each, first), ...);
    }

    /// Moves the thread's columns on by a row.
    __device__ __forceinline__ void advance() {
        // With one layer there are no registers to spare, so this keeps the compiler from saving addresses.
        if constexpr (layers == 1) asm volatile("" : "+r"(thread_));
        (advance<Tiled::held[N]>(), ...);
    }

private:
    template <int Node>
    [[gnu::always_inline]] constexpr std::byte* line(int layer, int row) const {
        constexpr plane_ring ring = ring_at<Tiled, Node>;
        constexpr int pitch = ring.is_loaded ? loads_pitch : stages_pitch;
        // Rings of one depth share these.
        constexpr auto depth = static_cast<std::uint32_t>(ring.depth);
        std::uint32_t const place = static_cast<std::uint32_t>(now - first_step + Tiled::ahead) % depth +
                                    static_cast<std::uint32_t>(row - ring.first_shared);
        int const slot = static_cast<int>(depth == 1 ? 0 : min_of(place, place - depth));
        return (ring.is_loaded ? loads_ : stages_) + layer * pitch + slot * (ring.length * int{sizeof(stored<Node>)}) +
               ring.start;
    }

    template <int Node>
    static constexpr int member_of = kernel_type::target_count + kernel_type::io.loaded.find(Node);
    template <int Node>
    static constexpr extent<rank> area = planes_of<kernel_type>.of[kernel_type::program::graph.nodes[Node].stage].area;

    /// A thread has one vector of a line, on every few layers, or several if a line has more than the block has
    /// threads.
    template <int Node>
    __device__ __forceinline__ void start_load([[maybe_unused]] work_type const& work,
                                               [[maybe_unused]] offset<rank> const& corner, [[maybe_unused]] int ahead,
                                               [[maybe_unused]] std::uint32_t threads,
                                               [[maybe_unused]] std::uint32_t& first) const {
        if constexpr (constexpr plane_ring ring = ring_at<Tiled, Node>; ring.is_loaded) {
            constexpr std::uint32_t in_line = ring.length / ring.vector;
            std::uint32_t const apart = max_of(threads / in_line, 1U);
            std::uint32_t number = thread_ - first;
            first = first + 2 * threads > blockDim.x ? 0 : first + threads;
            if (number >= threads) return;
#pragma unroll 1
            for (; number < apart * in_line; number += threads) {
                start_copies<Node>(work, corner, ahead, number % in_line * ring.vector, number / in_line, apart);
                if (in_line <= warp_lanes) break;
            }
        }
    }

    /// From the element `x` of the ring's line `first`, and of those that lie `apart`. It leaves out what is outside
    /// the guard.
    template <int Node>
    __device__ __forceinline__ void start_copies(work_type const& work, offset<rank> by, int ahead, int x, int first,
                                                 int apart) const {
        constexpr plane_ring ring = ring_at<Tiled, Node>;
        constexpr int m = member_of<Node>;
        constexpr extent<rank> needed = area<Node>;
        constexpr axis_set other_axes = member_at<kernel_type, m>.guarded_axes & ~only_axis(layer_axis);
        auto const& data = item<m>(work.arguments.members);
        auto const& limits = work.guards.of[m];
        short_point<rank> const origin = shortened(work.bounds().lo);
        int const lowest = static_cast<int>(limits.lo[layer_axis] - origin[layer_axis]) - by[layer_axis];
        int const end =
            min_of(block_layers() + needed.hi[layer_axis] - 1, lowest + static_cast<int>(limits.size[layer_axis]));
        int layer = max_of(needed.lo[layer_axis], lowest) + first;
        by.along[0] += x - ring.before - skew_ % ring.vector;
        by.along[layer_axis] += layer;
        by.along[row_axis] += now + ahead + ring.lead;
        if (!limits.template mask_at<other_axes>(origin, by).admits_any(ring.vector)) return;
        std::byte* to = line<Node>(layer, ring.lead + ahead) + x * int{sizeof(stored<Node>)};
        auto from = data.cursor + data.distance(by);
#pragma unroll 1
        for (; layer < end; layer += apart, to += apart * loads_pitch, from += apart * item<layer_axis>(data.strides))
            start_copy<ring.vector * sizeof(stored<Node>)>(to, from);
    }

    template <int Node>
    __device__ __forceinline__ void advance() {
        constexpr plane_ring ring = ring_at<Tiled, Node>;
#pragma unroll
        for (int layer = 0; layer < layers; ++layer) {
#pragma unroll
            for (int row = ring.first_row; row < ring.lead; ++row) own<Node>(layer, row) = own<Node>(layer, row + 1);
            if constexpr (ring.is_loaded)
                own<Node>(layer, ring.lead) = shared<Node>(own_x(), own_layer() + layer, ring.lead);
        }
    }

    std::byte* loads_;  // At the tile's first layer.
    std::byte* stages_;
    int skew_;
    std::uint32_t thread_ = threadIdx.x;
    tuple<columns<Tiled::held[N]>...> own_{};
};

}  // namespace isotach::detail
