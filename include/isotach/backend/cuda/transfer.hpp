// Copies between host and device. Elements travel as dense chunks in the host array's own order, so the host only
// closes gaps, if there are any, and the GPU does any transposing and converting.
#pragma once

#include <isotach/backend/cuda/points.hpp>
#include <isotach/storage/host_memory.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

inline constexpr double transfer_chunk_bytes = 64 << 20;

template <class Cursor, int Rank, int... Axis>
auto with_strides(Cursor cursor, point<Rank> const& strides, std::integer_sequence<int, Axis...>) {
    return member<Cursor, false, decltype(strides[Axis])...>{cursor, {strides[Axis]...}};
}

template <class Cursor, int Rank>
auto with_strides(Cursor cursor, point<Rank> const& strides) {
    return with_strides(cursor, strides, std::make_integer_sequence<int, Rank>{});
}

inline void move_bytes(gpu_call const& call, void* to, void const* from, index bytes) {
    check_cuda(cudaMemcpyAsync(to, from, static_cast<std::size_t>(bytes), cudaMemcpyDefault, call.stream),
               "copy between host and device", call.site);
}

inline cudaMemoryType type_of_host_array(void const* elements, call_site site) {
    cudaPointerAttributes found{};
    check_cuda(cudaPointerGetAttributes(&found, elements), "look up a host array", site);
    return found.type;
}

/// A replay repeats only the GPU's part of a copy, so the GPU must reach the host's elements where they are.
[[gnu::cold]] inline void require_replayable(void const* dense_elements, call_site site) {
    char const* const way_out = "use a dense array from cudaMallocHost, or copy between the replays";
    if (dense_elements == nullptr) refuse_capture("a copy that the host must pack or unpack", way_out, site);
    if (type_of_host_array(dense_elements, site) == cudaMemoryTypeUnregistered)
        refuse_capture("a copy to or from pageable memory", way_out, site);
}

/// Moves the elements of `where` between two members that are at its lower corner.
template <bool ToDevice, class Domain, class Host, class Device>
void transfer_chunk(gpu_call const& call, Domain const& where, Host const& host, Device const& device) {
    using element = typename Host::element_type;
    point<Domain::rank> dense;
    index count = 1;
    bool direct = std::is_pointer_v<typename Host::cursor_type>;
    for (int axis = 0; axis < Domain::rank; ++axis) {
        dense[axis] = count;
        count *= where.box.size(axis);
        direct &= where.box.size(axis) == 1 || host.stride_values()[axis] == dense[axis];
    }
    index const bytes = count * index{sizeof(element)};
    memory<host_memory>::scratch const host_scratch(direct ? 0 : bytes, call.site);
    auto const packed = with_strides(reinterpret_cast<element*>(host_scratch.data()), dense);
    std::conditional_t<ToDevice, element const*, element*> on_host = packed.cursor;
    if constexpr (std::is_pointer_v<typename Host::cursor_type>)
        if (direct) on_host = host.cursor;
    bool const is_recorded = is_capturing(call.stream, call.site);
    if (is_recorded) require_replayable(direct ? on_host : nullptr, call.site);
    // CUDA may go on using any host memory after it returns. Only one who has pinned it expects that.
    bool const waits = !is_recorded && (!direct || type_of_host_array(on_host, call.site) != cudaMemoryTypeHost);
    auto const device_scratch = call.borrow(bytes);
    auto const staged = with_strides(reinterpret_cast<element*>(device_scratch.data()), dense);

    if constexpr (ToDevice) {
        if (!direct) {
            call.wait();
            visit_points(where.box, assignment{compose<host_memory>(where, packed, host)});
        }
        move_bytes(call, staged.cursor, on_host, bytes);
        if (waits) call.wait();
        launch_points(call, where.box, assignment{compose<device_memory>(where, device, staged)});
    } else {
        launch_points(call, where.box, assignment{compose<device_memory>(where, staged, device)});
        move_bytes(call, on_host, staged.cursor, bytes);
        if (waits) call.wait();
        if (!direct) visit_points(where.box, assignment{compose<host_memory>(where, host, packed)});
    }
}

template <bool ToDevice, class Domain, class Host, class Device>
void cross_bus(gpu_call const& call, Domain const& where, Host const& host, Device const& device) {
    constexpr int rank = Domain::rank;
    point<rank> sizes = where.box.hi - where.box.lo;
    point<rank> host_strides = host.stride_values();
    point<rank> device_strides = device.stride_values();
    auto const length = [&](int axis) { return max_of(host_strides[axis], -host_strides[axis]); };
    for (int sorted = 1; sorted < rank; ++sorted)
        for (int axis = sorted; axis > 0 && length(axis) < length(axis - 1); --axis)
            for (point<rank>* const each : {&sizes, &host_strides, &device_strides})
                std::swap((*each)[axis], (*each)[axis - 1]);

    for_each_part(
        box<rank>{{}, sizes}, transfer_chunk_bytes / sizeof(typename Host::element_type), [&](box<rank> const& part) {
            transfer_chunk<ToDevice>(call, Domain(part), with_strides(host.cursor, host_strides).moved_by(part.lo),
                                     with_strides(device.cursor, device_strides).moved_by(part.lo));
        });
}

}  // namespace isotach::detail
