// The one way in which kernels are launched. A task is an object that holds all of a kernel's arguments, and has:
//   what                         its name in messages
//   preferred_block              a power of two
//   most_threads                 the largest block, which sets the registers a thread; 0 leaves them to the compiler
//   operator()(block)            the work of one thread of that block, on the device
#pragma once

#include <isotach/backend/cuda/call.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace isotach::detail {

/// The parameters that every toolkit and driver take. CUDA has no query for the limit, and enforces it when compiling.
inline constexpr std::size_t most_parameter_bytes = 4096;

template <class Task>
inline constexpr bool fits_parameters = sizeof(Task) + sizeof(std::uint32_t) <= most_parameter_bytes;

template <class Task>
__global__ void __launch_bounds__(Task::most_threads, Task::most_threads > 0 ? 1 : 0)
    task_kernel(__grid_constant__ Task const task, std::uint32_t const first_block) {
    task(first_block + blockIdx.x);
}

template <class Task>
__global__ void __launch_bounds__(Task::most_threads, Task::most_threads > 0 ? 1 : 0)
    large_task_kernel(Task const* __restrict__ const task, std::uint32_t const first_block) {
    (*task)(first_block + blockIdx.x);
}

__device__ __forceinline__ std::uint32_t thread_number(std::uint32_t block) { return block * blockDim.x + threadIdx.x; }

/// A piece of a large task on its way to device memory. Since it travels as a kernel's parameter, CUDA has copied it
/// when the launch returns, and no staging memory has to outlive the call.
struct task_piece {
    static constexpr int words = most_parameter_bytes / 8 - 4;

    std::uint64_t word[words];
};

template <class Piece>
__global__ void deposit_kernel(__grid_constant__ Piece const piece, std::uint64_t* const to) {
    for (int n = threadIdx.x; n < Piece::words; n += blockDim.x) to[n] = piece.word[n];
}

/// Each warp's scratch, wherever the plan has put it.
struct warp_scratch {
    std::byte* global;
    index bytes;

    __device__ __forceinline__ std::byte* of_thread(std::uint32_t number) const {
        extern __shared__ __align__(warp_scratch_alignment) std::byte on_chip[];
        return global != nullptr ? global + bytes * (number / warp_lanes)
                                 : on_chip + bytes * (threadIdx.x / warp_lanes);
    }
};

/// Calls `enqueue(first, count)` on all units of the work: at once, or in timed parts if the call has a budget.
template <class Task, class Enqueue>
void within_budget(gpu_call const& call, paced_work work, Enqueue const& enqueue) {
    cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    if (call.budget > 0) check_cuda(cudaStreamIsCapturing(call.stream, &capture), "query the stream", call.site);
    if (call.budget == 0 || capture != cudaStreamCaptureStatusNone) return enqueue(0, work.units);

    thread_local int measured_on = -1;
    thread_local double rate = 0;
    if (measured_on != call.device()) measured_on = call.device(), rate = 0;
    auto const timed = [&](index first, index count) {
        gpu_event const start(call);
        enqueue(first, count);
        gpu_event const stop(call);
        call.wait();
        float milliseconds = 0;
        check_cuda(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "time a launch", call.site);
        return 1e-3 * milliseconds;
    };
    pace(work, call.budget, rate, [&] { enqueue(0, work.units); }, timed);
}

/// Asks CUDA about a kernel, and plans its launch.
inline launch_plan plan_for_kernel(gpu_call const& call, void const* kernel, int preferred_block, scratch_need scratch,
                                   int given_block) {
    cudaFuncAttributes found{};
    check_cuda(cudaFuncGetAttributes(&found, kernel), "load a kernel", call.site);
    int const fixed = static_cast<int>(found.sharedSizeBytes);
    auto const occupancy = [&](int threads, index shared) {
        // Always the same limit, so that no thread lowers it under another's launch.
        if (fixed + shared > call.limits.shared_by_default)
            check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                            call.limits.shared_by_opting_in - fixed),
                       "grant shared memory", call.site);
        int blocks = 0;
        check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared),
                   "find a kernel's occupancy", call.site);
        return blocks;
    };
    return plan_launch(call.limits, {preferred_block, found.maxThreadsPerBlock, found.numRegs, fixed}, scratch,
                       given_block, occupancy, call.site);
}

template <class Task>
class launcher {
    static_assert(std::is_trivially_copyable_v<Task>, "isotach: what a kernel gets must be trivially copyable");

public:
    /// A `given_block` of 0 leaves the choice to the plan.
    launcher(gpu_call const& call, index threads, int given_block, scratch_need scratch = {})
        : call_(call), plan_(remembered_plan(call, given_block, scratch)) {
        if (given_block == 0) plan_ = spread(plan_, threads, call.limits);
        blocks_ = ceil_divide<index>(threads, plan_.block);
    }

    launch_plan const& plan() const { return plan_; }
    index blocks() const { return blocks_; }

    /// The global memory that `warp_scratch` needs.
    index scratch_bytes() const { return plan_.on_chip ? 0 : plan_.warp_bytes * blocks_ * (plan_.block / warp_lanes); }

    /// Runs all blocks. `weight` is that of a thread, as in `paced_work`.
    void run(Task const& task, double weight = 1) const {
        within_budget<Task>(call_, {blocks_, call_.limits.multiprocessors, weight * plan_.block},
                            [&](index first, index count) { enqueue(task, first, count); });
    }

    void enqueue(Task const& task, index first_block, index count) const {
        auto first = static_cast<std::uint32_t>(first_block);
        if constexpr (fits_parameters<Task>) {
            start(kernel(), count, plan_, &task, &first);
        } else {
            constexpr index pieces = ceil_divide<index>(sizeof(Task), sizeof(task_piece));
            auto const held = call_.borrow(pieces * sizeof(task_piece));
            for (std::size_t done = 0; done < sizeof(Task); done += sizeof(task_piece)) {
                task_piece piece{};
                std::memcpy(&piece, reinterpret_cast<std::byte const*>(&task) + done,
                            lesser(sizeof piece, sizeof(Task) - done));
                std::byte* const to = held.data() + done;
                start(reinterpret_cast<void const*>(deposit_kernel<task_piece>), 1, {warp_lanes}, &piece, &to);
            }
            std::byte* const whole = held.data();
            start(kernel(), count, plan_, &whole, &first);
        }
        launch_journal::shared().add(Task::what, call_.site, call_.device(), call_.stream);
    }

private:
    static void const* kernel() {
        if constexpr (fits_parameters<Task>)
            return reinterpret_cast<void const*>(task_kernel<Task>);
        else
            return reinterpret_cast<void const*>(large_task_kernel<Task>);
    }

    static launch_plan const& remembered_plan(gpu_call const& call, int given_block, scratch_need scratch) {
        thread_local struct {
            int device = -1, given_block = 0;
            scratch_need scratch;
            launch_plan plan;
        } last;
        if (last.device != call.device() || last.given_block != given_block || last.scratch != scratch)
            last = {call.device(), given_block, scratch,
                    plan_for_kernel(call, kernel(), Task::preferred_block, scratch, given_block)};
        return last.plan;
    }

    void start(void const* function, index blocks, launch_plan const& plan, void const* a, void const* b) const {
        void* parameters[] = {const_cast<void*>(a), const_cast<void*>(b)};
        check_cuda(cudaLaunchKernel(function, static_cast<unsigned>(blocks), plan.block, parameters,
                                    static_cast<std::size_t>(plan.shared_bytes()), call_.stream),
                   "launch a kernel", call_.site);
    }

    gpu_call const& call_;
    launch_plan plan_;
    index blocks_;
};

}  // namespace isotach::detail
