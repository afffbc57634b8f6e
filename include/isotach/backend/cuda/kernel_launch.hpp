// The one way in which kernels are launched: planned from their occupancy, within the time budget, and with arguments
// of any size. It does not depend on a kernel's type, so it is compiled once.
#pragma once

#include <isotach/backend/cuda/call.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace isotach::detail {

/// CUDA has no query for the limit, and enforces it when compiling. It is lower for GPUs before Volta.
inline constexpr std::size_t max_parameter_bytes = [](auto... architectures) {
    return ((architectures >= 700) && ...) ? 32764 : 4096;
}(__CUDA_ARCH_LIST__);

/// A piece of a large task on its way to device memory. Since it travels as a kernel's parameter, CUDA has copied it
/// when the launch returns, and no staging memory has to outlive the call.
struct task_piece {
    static constexpr int words = max_parameter_bytes / 8 - 4;

    std::uint64_t word[words];
};

/// What a host thread remembers of a kernel's last launch.
struct kernel_notes {
    int device = -1, given_threads = 0;
    scratch_need scratch;
    launch_plan plan;
    double rate = 0;  // For `pace`.
};

/// A kernel takes its first block's number and its task. With `deposit`, it takes the task's device address instead.
struct kernel_entry {
    char const* what;
    int preferred_threads;
    std::size_t task_bytes;
    kernel_notes& notes;
    void const* kernel = nullptr;
    void const* deposit = nullptr;
};

/// Asks CUDA about a kernel, and plans its launch.
[[gnu::cold]] inline launch_plan plan_for_kernel(gpu_call const& call, void const* kernel, int preferred_threads,
                                                 scratch_need scratch, int given_threads) {
    relaxed_capture const allowed;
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
    launch_plan plan = plan_launch(call.limits, {preferred_threads, found.maxThreadsPerBlock, found.numRegs, fixed},
                                   scratch, given_threads, occupancy, call.site);
    // Code for an older GPU lacks the wait, and an older driver cannot capture such launches in a graph.
    int driver = 0;
    check_cuda(cudaDriverGetVersion(&driver), "ask for the driver's version", call.site);
    plan.starts_early = found.ptxVersion >= 90 && driver >= 12030;
    return plan;
}

class kernel_launch {
public:
    launch_plan const& plan() const { return plan_; }
    index blocks() const { return blocks_; }

    /// The global memory that the warps' scratch needs.
    index scratch_bytes() const {
        return plan_.on_chip ? 0 : plan_.warp_bytes * blocks_ * (plan_.thread_block / warp_lanes);
    }

    /// Calls `enqueue(first, count)` on all units of the work, in parts that keep within the call's budget.
    template <class Enqueue>
    [[gnu::cold]] void in_parts(paced_work work, Enqueue const& enqueue) const {
        auto const whole = [&] { enqueue(0, work.units); };
        bool const is_captured = is_capturing(call_.stream, call_.site);
        double const seconds_a_unit = entry_.notes.rate * work.weight;
        pace(work, call_.budget, entry_.notes.rate, whole, [&](index first, index count) {
            // A graph cannot time its parts, so they follow the times of direct calls.
            if (is_captured) {
                if (seconds_a_unit == 0) refuse_untimed(work);
                enqueue(first, count);
                return seconds_a_unit * static_cast<double>(count);
            }
            gpu_event const start(call_);
            enqueue(first, count);
            gpu_event const stop(call_);
            call_.wait();
            float milliseconds = 0;
            check_cuda(cudaEventElapsedTime(&milliseconds, start.get(), stop.get()), "time a launch", call_.site);
            return 1e-3 * milliseconds;
        });
    }

protected:
    [[gnu::noinline]] kernel_launch(gpu_call const& call, kernel_entry const& entry, index threads, int given_threads,
                                    scratch_need scratch)
        : call_(call), entry_(entry) {
        kernel_notes& last = entry.notes;
        if (last.device != call.device() || last.given_threads != given_threads || last.scratch != scratch)
            last = {call.device(), given_threads, scratch,
                    plan_for_kernel(call, entry.kernel, entry.preferred_threads, scratch, given_threads),
                    last.device == call.device() ? last.rate : 0};
        plan_ = given_threads == 0 ? spread(last.plan, threads, call.limits) : last.plan;
        blocks_ = ceil_divide<index>(threads, plan_.thread_block);
    }

    [[gnu::noinline]] void run(void const* task, double weight) const {
        if (call_.budget == 0) return enqueue(task, 0, blocks_);
        in_parts({blocks_, call_.limits.multiprocessors, weight * plan_.thread_block},
                 [this, task](index first, index count) { enqueue(task, first, count); });
    }

    [[gnu::noinline]] void enqueue(void const* task, index first_block, index count) const {
        auto const first = static_cast<std::uint32_t>(first_block);
        if (entry_.deposit == nullptr) {
            start(entry_.kernel, count, plan_, &first, task);
        } else {
            constexpr std::size_t step = sizeof(task_piece);
            auto const held = call_.borrow(ceil_divide<index>(entry_.task_bytes, step) * step);
            for (std::size_t done = 0; done < entry_.task_bytes; done += step) {
                task_piece piece{};
                std::memcpy(&piece, static_cast<std::byte const*>(task) + done, min_of(step, entry_.task_bytes - done));
                std::byte* const to = held.data() + done;
                start(entry_.deposit, 1, {warp_lanes}, &piece, &to);
            }
            std::byte* const whole = held.data();
            start(entry_.kernel, count, plan_, &first, &whole);
        }
        if (recording::current == nullptr)
            launch_journal::shared().add(entry_.what, call_.site, call_.device(), call_.stream);
    }

private:
    [[noreturn, gnu::cold]] void refuse_untimed(paced_work work) const {
        refuse(
            call_.site,
            "a CUDA graph cannot capture %s within the time budget of %g s, since %s; a time_budget of infinity lifts "
            "the limit, also on a GPU with a watchdog",
            entry_.what, call_.budget,
            work.weight > 0 ? "no direct call on this thread has timed it yet" : "its data decides its time");
    }

    void start(void const* kernel, index blocks, launch_plan const& plan, void const* a, void const* b) const {
        void* parameters[] = {const_cast<void*>(a), const_cast<void*>(b)};
        cudaLaunchAttribute early{};
        early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
        early.val.programmaticStreamSerializationAllowed = 1;
        cudaLaunchConfig_t const config{static_cast<unsigned>(blocks),
                                        static_cast<unsigned>(plan.thread_block),
                                        static_cast<std::size_t>(plan.shared_bytes()),
                                        call_.stream,
                                        &early,
                                        plan.starts_early && entry_.deposit == nullptr ? 1U : 0U};
        check_cuda(cudaLaunchKernelExC(&config, kernel, parameters), "launch a kernel", call_.site);
    }

    gpu_call const& call_;
    kernel_entry entry_;
    launch_plan plan_;
    index blocks_ = 0;
};

}  // namespace isotach::detail
