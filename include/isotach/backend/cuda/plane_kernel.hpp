// The shape in which a kernel takes its windows of planes: a thread's layers, a block's threads and its rings.
#pragma once

#include <isotach/backend/cuda/hasty_lane.hpp>
#include <isotach/backend/cuda/machine.hpp>
#include <isotach/backend/cuda/plane_layout.hpp>

namespace isotach::detail {

/// The shared memory that every GPU of this program's architectures grants a block.
inline constexpr int least_shared_bytes = [](auto... architectures) {
    return ((architectures >= 800) && ...) ? 99 << 10 : 48 << 10;
}(__CUDA_ARCH_LIST__);

/// As many as 128 registers hold, with their columns and their arithmetic (NVIDIA H200).
template <class Kernel>
inline constexpr int layers_of_thread = [] {
    constexpr auto const& graph = Kernel::program::graph;
    int bytes = 0;
    int cost = 0;
    for (int node = 0; node < graph.size; ++node) {
        bytes += planes_of<Kernel>.of[graph.nodes[node].stage].rows.size(0) * Kernel::plan::request.bytes[node];
        if (graph.is_stage(node) && Kernel::io.computed.find(node) >= 0) cost += graph.body(node).cost;
    }
    return bytes <= 80 && cost <= 100 ? 4 : bytes <= 144 && cost <= 300 ? 2 : 1;
}();

template <class Kernel, class Arguments>
struct plane_kernel {
    using kernel_type = Kernel;
    using arguments_type = Arguments;
    static constexpr int layers = layers_of_thread<Kernel>;
    static constexpr int threads = layers == 1 ? 512 : 256;
    static constexpr int blocks = 512 / threads;  // That a multiprocessor has the registers for.
    static constexpr int ahead = layers == 1 ? 1 : 2;
    static constexpr int reserved_bytes = max_hasty_threads + threads;  // For doubts, and for rounding up.
    static constexpr plane_layout<Kernel, Arguments> layout{
        {ahead, 8, gpu::shared_bytes - reserved_bytes, layers, least_shared_bytes - reserved_bytes}};
    static constexpr auto rings = layout.of;
    static constexpr auto held = [] {
        node_list<Kernel::program::graph.size> nodes;
        for (int node = 0; node < Kernel::program::graph.size; ++node)
            if (rings[node].is_held) nodes.add(node);
        return nodes;
    }();
    template <int Node>
    static constexpr int place_of = held.find(Node);
};

}  // namespace isotach::detail
