// Combining the states of a reduction across a warp, in the order of its lanes. Every lane must take part.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/kernel/reducers.hpp>

#include <cuda_runtime.h>

#include <cstring>

namespace isotach::detail {

/// The state that the lane `from` holds. Lanes count round the warp.
template <class State>
__device__ __forceinline__ State state_of_lane(State own, int from) {
    unsigned words[(sizeof(State) + 3) / 4]{};
    std::memcpy(words, &own, sizeof own);
    for (unsigned& word : words) word = __shfl_sync(~0U, word, from);
    std::memcpy(&own, words, sizeof own);
    return own;
}

__device__ __forceinline__ int own_lane() { return static_cast<int>(threadIdx.x % warp_lanes); }

/// Lane 0 gets the total. Each state is merged once, so that nothing spills twice.
template <class Reducers>
__device__ __forceinline__ typename Reducers::state warp_total(typename Reducers::state own, long_sum spill) {
    for (int distance = 1; distance < warp_lanes; distance *= 2) {
        auto const later = state_of_lane(own, own_lane() + distance);
        if (own_lane() % (2 * distance) == 0) Reducers::merge(own, later, {spill});
    }
    return own;
}

/// Returns `before` merged with the lanes below this one, and merges all lanes into `before`.
template <class Reducers>
__device__ __forceinline__ typename Reducers::state warp_prefix(typename Reducers::state& before,
                                                                typename Reducers::state own) {
    for (int distance = 1; distance < warp_lanes; distance *= 2) {
        auto earlier = state_of_lane(own, own_lane() - distance);
        if (own_lane() < distance) continue;
        Reducers::merge(earlier, own, {});
        own = earlier;
    }
    auto result = before;
    auto const below = state_of_lane(own, own_lane() - 1);
    if (own_lane() > 0) Reducers::merge(result, below, {});
    Reducers::merge(before, state_of_lane(own, warp_lanes - 1), {});
    return result;
}

}  // namespace isotach::detail
