// The choice of a launch's thread block, and of the place for its scratch. This is plain code over a description of the
// device, which also runs without a GPU.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>

namespace isotach::detail {

/// The kernels' shuffles are compiled for this width, and a device with another is refused.
inline constexpr int warp_lanes = 32;

/// What CUDA reports about a device. Shared memory is in bytes.
struct device_description {
    int multiprocessors;
    int max_blocks;    // In a grid.
    int max_threads;   // In a block.
    int max_along[3];  // Threads along each of a block's axes.
    int shared_by_default, shared_by_opting_in;
    bool has_watchdog;
};

struct kernel_description {
    int preferred_threads;
    int max_threads;  // In a block, given its registers and launch bounds.
    int registers;
    index static_shared;
};

/// Memory that each warp needs for itself. It is shared memory if `min_warps` then fit a multiprocessor.
struct scratch_need {
    index bytes = 0;
    int min_warps = 1;

    friend constexpr bool operator==(scratch_need const&, scratch_need const&) = default;
};

/// Each warp's scratch starts on a multiple of this, which suits every element type.
inline constexpr index warp_scratch_alignment = 16;

struct launch_plan {
    int thread_block = 0;
    int resident = 0;      // Blocks on a multiprocessor.
    index warp_bytes = 0;  // Of scratch, with its padding.
    bool on_chip = false;
    bool starts_early = false;  // Whether its blocks may be placed before the kernel before it has ended.

    constexpr index shared_bytes() const { return on_chip ? warp_bytes * (thread_block / warp_lanes) : 0; }
    constexpr int resident_warps() const { return resident * thread_block / warp_lanes; }
};

/// The threads in a block that the user has given.
inline int count_threads(device_description const& device, unsigned const (&thread_block)[3], call_site site) {
    double const threads = 1.0 * thread_block[0] * thread_block[1] * thread_block[2];
    bool fits = threads >= 1 && threads <= device.max_threads;
    for (int axis = 0; axis < 3; ++axis) fits &= thread_block[axis] <= static_cast<unsigned>(device.max_along[axis]);
    if (!fits || static_cast<int>(threads) % warp_lanes != 0)
        refuse(site,
               "a block of %u x %u x %u threads cannot launch: it needs whole warps of %d, and this GPU allows at most "
               "%d x %d x %d, and %d in all",
               thread_block[0], thread_block[1], thread_block[2], warp_lanes, device.max_along[0], device.max_along[1],
               device.max_along[2], device.max_threads);
    return static_cast<int>(threads);
}

/// Takes `given_threads`, or if that is 0 the largest block that keeps the most warps resident. It steps down from one
/// that is resident alone, since a multiprocessor would idle while that block's last warp finishes.
/// `occupancy(threads, dynamic shared bytes)` counts the blocks that fit a multiprocessor.
template <class Occupancy>
launch_plan plan_launch(device_description const& device, kernel_description const& kernel, scratch_need scratch,
                        int given_threads, Occupancy const& occupancy, call_site site) {
    index const warp_bytes = ceil_divide(scratch.bytes, warp_scratch_alignment) * warp_scratch_alignment;
    int const largest = given_threads > 0 ? given_threads : kernel.preferred_threads;
    int const smallest = given_threads > 0 ? given_threads : warp_lanes;
    auto const best_with = [&](bool on_chip) {
        launch_plan best;
        for (int thread_block = largest; thread_block >= smallest; thread_block /= 2) {
            launch_plan next{thread_block, 0, warp_bytes, on_chip};
            if (thread_block > min_of(kernel.max_threads, device.max_threads) ||
                kernel.static_shared + next.shared_bytes() > device.shared_by_opting_in)
                continue;
            next.resident = occupancy(thread_block, next.shared_bytes());
            if (next.resident_warps() > best.resident_warps() || (best.resident == 1 && next.resident > 1)) best = next;
        }
        return best;
    };
    if (warp_bytes > 0)
        if (launch_plan const plan = best_with(true); plan.resident_warps() >= scratch.min_warps) return plan;
    launch_plan const plan = best_with(false);
    if (plan.resident == 0)
        refuse(site,
               "a block of %d threads cannot launch this kernel, which takes %d registers a thread and %lld bytes of "
               "shared memory, and allows at most %d threads%s",
               smallest, kernel.registers, static_cast<long long>(kernel.static_shared), kernel.max_threads,
               given_threads > 0 ? "; give a smaller block, or none" : "");
    return plan;
}

/// A smaller block for a launch that would leave multiprocessors without one.
constexpr launch_plan spread(launch_plan plan, index threads, device_description const& device) {
    while (plan.thread_block > warp_lanes && threads < index{plan.thread_block} * device.multiprocessors)
        plan.thread_block /= 2;
    return plan;
}

}  // namespace isotach::detail
