// The GPU backend. It queues its work on the caller's stream and returns. Only nvcc compiles this folder.
#pragma once

#include <isotach/backend/cuda/canary.hpp>
#include <isotach/backend/cuda/columns.hpp>
#include <isotach/backend/cuda/graph.hpp>
#include <isotach/backend/cuda/points.hpp>
#include <isotach/backend/cuda/reduce.hpp>
#include <isotach/backend/cuda/run.hpp>
#include <isotach/backend/cuda/transfer.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/storage/allocator.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

#ifndef __CUDACC_RELAXED_CONSTEXPR__
#error "isotach: nvcc needs --expt-relaxed-constexpr; linking isotach::isotach adds it"
#endif

namespace isotach {
namespace detail {
struct cuda_traits;
}  // namespace detail

/// docs/guides/gpu.md describes them.
struct cuda_options {
    cudaStream_t stream = nullptr;
    std::optional<int> device{};
    std::optional<dim3> block{};
    std::optional<double> time_budget{};
    std::size_t stack_bytes = 0;
};

class cuda {
public:
    using memory_space = device_memory;

    cuda() = default;
    explicit cuda(cudaStream_t stream) : settings_{stream} {}

    explicit cuda(cuda_options const& options, detail::call_site site = detail::call_site::here())
        : settings_{options.stream, options.device.value_or(-1), 0, options.time_budget.value_or(0)} {
        if (options.time_budget && !(settings_.budget > 0))
            detail::refuse(site, "time_budget must be a positive number of seconds; found %g", settings_.budget);
        if (options.device) require_device(*options.device, site);
        detail::device_scope const scope(settings_.device, site);
        auto const& limits = detail::remembered_description(scope.device(), site);
        if (auto const& block = options.block)
            settings_.thread_block = detail::count_threads(limits, {block->x, block->y, block->z}, site);
        if (options.stack_bytes > 0) reserve_stack(options.stack_bytes, site);
    }

    /// While the default stream is being captured, this is the stream that stands in for it.
    cudaStream_t stream() const {
        return detail::recording::stream_for(settings_.stream, settings_.device, detail::call_site::here());
    }

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit,
                  detail::call_site site = detail::call_site::here()) const {
        if (!where.empty()) detail::launch_points({settings_, site}, where.box, visit);
    }

    void wait(detail::call_site site = detail::call_site::here()) const { detail::gpu_call(settings_, site).wait(); }

    /// Makes this backend's later work wait for all that `other` has queued so far. The host does not wait.
    void after(cuda const& other, detail::call_site site = detail::call_site::here()) const {
        detail::order_streams(settings_, other.settings_, site);
    }

    /// Calls `step()`, and records the work that it gives this backend's stream without running any.
    template <class Step>
    [[nodiscard]] cuda_graph capture(Step&& step, detail::call_site site = detail::call_site::here()) const {
        static_assert(std::is_invocable_v<Step>, "isotach: capture takes a function without parameters");
        detail::graph_recorder recorder(settings_, site);
        if constexpr (std::is_invocable_v<Step>) std::forward<Step>(step)();
        return recorder.finish();
    }

private:
    friend detail::cuda_traits;
    friend detail::allocator<cuda>;

    static void require_device(int device, detail::call_site site) {
        int count = 0;
        detail::check_cuda(cudaGetDeviceCount(&count), "count the devices", site);
        if (device < 0 || device >= count)
            detail::refuse(site, "device must be from 0 to %d on this machine; found %d", count - 1, device);
    }

    void reserve_stack(std::size_t bytes, detail::call_site site) const {
        detail::require_uncaptured(settings_.stream, "stack_bytes", "make that backend before the capture", site);
        std::size_t present = 0;
        detail::check_cuda(cudaDeviceGetLimit(&present, cudaLimitStackSize), "read the stack size", site);
        cudaError_t const status = present < bytes ? cudaDeviceSetLimit(cudaLimitStackSize, bytes) : cudaSuccess;
        detail::check_release(status);
        if (status != cudaSuccess)
            detail::refuse(site, "cannot reserve stack_bytes of %zu for every thread that the GPU can hold: %s", bytes,
                           detail::cause_of(status));
    }

    detail::gpu_settings settings_;
};

namespace detail {

/// Whether the backend's work would now go into a graph, the library's or other code's, and not run.
inline bool is_capturing(cuda const& executor, call_site site = call_site::here()) {
    return is_capturing(executor.stream(), site);
}

/// `what` ends the sentence "a CUDA graph cannot capture ...".
inline void require_uncaptured(cuda const& executor, char const* what, call_site site) {
    require_uncaptured(executor.stream(), what, "do that outside the capture", site);
}

}  // namespace detail

template <>
struct detail::allocator<cuda> {
    static buffer allocate(cuda const& executor, index bytes, unsigned char fill, char const* purpose, call_site site) {
        gpu_call const call(executor.settings_, site);
        buffer made = memory<device_memory>::allocate(bytes, purpose, site, call.stream);
        memory<device_memory>::fill(made.data(), fill, bytes, site);
        return made;
    }

    static memory<device_memory>::scratch borrow(cuda const& executor, index bytes, call_site site) {
        return gpu_call(executor.settings_, site).borrow(bytes);
    }
};

struct detail::cuda_traits {
    using machine = gpu;
    using transfers = void;

    static int device(cuda const& executor, call_site site) { return gpu_call(executor.settings_, site).device(); }

    template <class TypedGraph>
    static void check_device_code() {
        require_device_code<TypedGraph>();
    }

    template <class Job>
    static void run(cuda const& executor, Job const& work) {
        require_device_code<typename Job::program>();
        run_on_gpu({executor.settings_, work.site}, work);
    }

    template <class Job>
    static index temporary_bytes(cuda const&, Job const& work) {
        return kernel_sequence<Job, gpu>(work, work.bounds()).scratch_bytes();
    }

    template <class Job, class Reduction>
    static void reduce(cuda const& executor, Job const& work, Reduction const& task) {
        require_device_code<typename Job::program>();
        require_device_code(task.all);
        if (memory<device_memory>::is_in_mailbox(item<0>(task.outputs.members).cursor))
            require_uncaptured(executor.stream(), "a reduction that returns its value to the host",
                               "reduce into a field on iso::domain{}", work.site);
        reduce_on_gpu({executor.settings_, work.site}, work, task);
    }

    template <class Job>
    static void run_columns(cuda const& executor, Job const& work, call_site site) {
        run_columns_on_gpu({executor.settings_, site}, work);
    }

    static void copy_bytes(cuda const& executor, void* to, void const* from, index bytes, call_site site) {
        move_bytes({executor.settings_, site}, to, from, bytes);
    }

    template <class To, class From, class Arguments>
    static void transfer(cuda const& executor, Arguments const& arguments, call_site site) {
        gpu_call const call(executor.settings_, site);
        auto const& to = item<0>(arguments.members);
        auto const& from = item<1>(arguments.members);
        if constexpr (!std::is_same_v<To, host_memory>) {
            detail::cross_bus<true>(call, arguments.where, from, to);
        } else if constexpr (std::is_same_v<From, device_memory>) {
            detail::cross_bus<false>(call, arguments.where, to, from);
        } else {
            require_uncaptured(call.stream, "a copy within host memory", "copy between the replays", site);
            call.wait();
            visit_points(arguments.where.box, assignment{arguments});
        }
    }
};

template <>
struct backend_traits<cuda> : detail::cuda_traits {};

}  // namespace isotach
