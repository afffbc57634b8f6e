// Pointing a cursor to the temporaries that belong to one column, in the memory of a warp or a block.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/kernel/kernel_sequence.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <class Member, class Cursor>
__device__ __forceinline__ void place_private(Member const&, Cursor&, std::byte*, index, int) {}

/// `memory` holds the private temporaries of this thread's warp or block, in which it has the column `lane`.
template <class T, class... Strides>
__device__ __forceinline__ void place_private(private_member<T, Strides...> const& data, T*& cursor, std::byte* memory,
                                              index level, int lane) {
    cursor = reinterpret_cast<T*>(memory + data.start) + lane + level * (Strides::value + ...);
}

template <class Arguments>
__device__ __forceinline__ void place_privates(Arguments const& arguments, typename Arguments::cursor_type& cursor,
                                               std::byte* memory, index level, int lane = threadIdx.x % warp_lanes) {
    [&]<int... M>(std::integer_sequence<int, M...>) {
        (place_private(item<M>(arguments.members), item<M>(cursor.each), memory, level, lane), ...);
    }(std::make_integer_sequence<int, Arguments::size>{});
}

}  // namespace isotach::detail
