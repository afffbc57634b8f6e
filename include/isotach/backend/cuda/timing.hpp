// The GPU's side of the profiler: which stream an operation's work goes to, and CUDA's events as a clock. A failure of
// the clock only loses a time; the next operation reports its cause. Only nvcc compiles this.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/observer.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

#include <type_traits>

namespace isotach {

class cuda;

namespace detail {

// Each of these relaxes the capture mode, since a capture on another stream would forbid its calls.

[[gnu::cold]] inline bool mark_event(void*& event, int device, void* stream) {
    device_scope const scope(device);
    relaxed_capture const allowed;
    auto* handle = static_cast<cudaEvent_t>(event);
    cudaError_t status = handle == nullptr ? cudaEventCreate(&handle) : cudaSuccess;
    if (status == cudaSuccess) {
        event = handle;
        status = cudaEventRecord(handle, static_cast<cudaStream_t>(stream));
    }
    check_release(status);
    return status == cudaSuccess;
}

[[gnu::cold]] inline event_state time_events(void* from, void* to, int device, double& seconds) {
    device_scope const scope(device);
    relaxed_capture const allowed;
    float milliseconds = 0;
    cudaError_t status = cudaEventQuery(static_cast<cudaEvent_t>(to));
    if (status == cudaSuccess)
        status = cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(from), static_cast<cudaEvent_t>(to));
    if (status == cudaErrorNotReady) return event_state::pending;
    check_release(status);
    seconds = 1e-3 * milliseconds;
    return status == cudaSuccess ? event_state::timed : event_state::failed;
}

[[gnu::cold]] inline void destroy_event(void* event, int device) {
    device_scope const scope(device);
    relaxed_capture const allowed;
    check_release(cudaEventDestroy(static_cast<cudaEvent_t>(event)));
}

inline constexpr device_clock cuda_clock{mark_event, time_events, destroy_event};

/// The stream is not being captured.
[[gnu::cold]] inline work_queue queue_of(int device, cudaStream_t stream, call_site site) {
    device_scope const scope(device, site);
    relaxed_capture const allowed;
    unsigned long long number = 0;
    check_cuda(cudaStreamGetId(stream, &number), "identify the stream", site);
    return {true, &cuda_clock, scope.device(), stream, number};
}

template <class Backend>
    requires std::is_base_of_v<cuda, Backend>
bool locate_work(work_queue& queue, Backend const& executor, call_site site) {
    if (is_capturing(executor.stream(), site)) return false;
    queue = queue_of(backend_traits<Backend>::device(executor, site), executor.stream(), site);
    return true;
}

[[gnu::cold]] inline void begin_replay(observation& seen, int device, cudaStream_t stream, call_site site) {
    seen.begin({call_kind::replay, nullptr, site, 0, 0, 0, queue_of(device, stream, site)});
}

}  // namespace detail
}  // namespace isotach
