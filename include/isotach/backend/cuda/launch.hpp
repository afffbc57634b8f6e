// Tasks, and the kernels that run them. A task is an object that holds all of a kernel's arguments, and has:
//   what                         its name in messages
//   preferred_threads              a power of two
//   max_threads, min_blocks   its launch bounds, which set the registers a thread; 0 leaves one to the compiler
//   operator()(block)            the work of one thread of that block, on the device
#pragma once

#include <isotach/backend/cuda/kernel_launch.hpp>
#include <isotach/language/hints.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace isotach::detail {

template <class Task>
inline constexpr bool fits_parameters =
    max_of(sizeof(std::uint32_t), alignof(Task)) + sizeof(Task) <= max_parameter_bytes;

template <class Task>
__global__ void __launch_bounds__(Task::max_threads, Task::min_blocks)
    task_kernel(std::uint32_t const first_block, __grid_constant__ Task const task) {
#if __CUDA_ARCH__ >= 900
    // The launch may overlap with the end of the kernel before it. This waits for all that that one writes.
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
    task(first_block + blockIdx.x);
}

template <class Task>
__global__ void __launch_bounds__(Task::max_threads, Task::min_blocks)
    large_task_kernel(std::uint32_t const first_block, Task const* __restrict__ const task) {
    (*task)(first_block + blockIdx.x);
}

__device__ __forceinline__ std::uint32_t thread_number(std::uint32_t thread_block) {
    return thread_block * blockDim.x + threadIdx.x;
}

template <class Piece>
__global__ void deposit_kernel(__grid_constant__ Piece const piece, std::uint64_t* const to) {
    for (int n = threadIdx.x; n < Piece::words; n += blockDim.x) to[n] = piece.word[n];
}

/// Each warp's scratch, wherever the plan has put it.
struct warp_scratch {
    std::byte* global;
    index bytes;

    __device__ __forceinline__ static std::byte* on_chip() {
        extern __shared__ __align__(warp_scratch_alignment) std::byte shared_scratch[];
        return shared_scratch;
    }

    __device__ __forceinline__ std::byte* of_thread(std::uint32_t number) const {
        return global != nullptr ? global + bytes * (number / warp_lanes)
                                 : on_chip() + bytes * (threadIdx.x / warp_lanes);
    }

    /// That of all its warps, which is contiguous.
    __device__ __forceinline__ std::byte* of_block(std::uint32_t thread_block) const {
        return global != nullptr ? global + bytes * thread_block * (blockDim.x / warp_lanes) : on_chip();
    }
};

/// The threads of a block, or 0 for the library's choice. Unlike the backend's own block, a hint is made to fit.
inline int threads_in_block(gpu_call const& call, tile_size tile, int max_threads) {
    return tile.columns > 0 ? ceil_divide(min_of(tile.columns, max_threads), warp_lanes) * warp_lanes
                            : call.thread_block;
}

template <class Task>
class launcher : public kernel_launch {
    static_assert(std::is_trivially_copyable_v<Task>, "isotach: what a kernel gets must be trivially copyable");

public:
    /// A `given_threads` of 0 leaves the choice to the plan.
    launcher(gpu_call const& call, index threads, int given_threads, scratch_need scratch = {})
        : kernel_launch(call, entry(), threads, given_threads, scratch) {}

    /// Runs all blocks. `weight` is that of a thread, as in `paced_work`.
    void run(Task const& task, double weight = 1) const { kernel_launch::run(&task, weight); }

    /// The same in one launch, whatever the budget.
    void enqueue(Task const& task) const { kernel_launch::enqueue(&task, 0, blocks()); }

private:
    static kernel_entry entry() {
        thread_local kernel_notes notes;
        kernel_entry result{Task::what, Task::preferred_threads, sizeof(Task), notes};
        if constexpr (fits_parameters<Task>) {
            result.kernel = reinterpret_cast<void const*>(task_kernel<Task>);
        } else {
            result.kernel = reinterpret_cast<void const*>(large_task_kernel<Task>);
            result.deposit = reinterpret_cast<void const*>(deposit_kernel<task_piece>);
        }
        return result;
    }
};

}  // namespace isotach::detail
