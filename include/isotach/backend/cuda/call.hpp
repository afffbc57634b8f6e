// One operation's hold on a GPU: the device is current while it lives, and it knows the stream and the limits.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/backend/cuda/pacing.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

#include <limits>

namespace isotach::detail {

[[gnu::cold]] inline device_description describe_device(int device, call_site site) {
    auto const attribute = [&](cudaDeviceAttr which) {
        int found = 0;
        check_cuda(cudaDeviceGetAttribute(&found, which, device), "describe the device", site);
        return found;
    };
    if (attribute(cudaDevAttrWarpSize) != warp_lanes || attribute(cudaDevAttrMemoryPoolsSupported) == 0)
        refuse(site, "GPU %d lacks memory pools or warps of %d threads", device, warp_lanes);
    return {.multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
            .max_blocks = attribute(cudaDevAttrMaxGridDimX),
            .max_threads = attribute(cudaDevAttrMaxThreadsPerBlock),
            .max_along = {attribute(cudaDevAttrMaxBlockDimX), attribute(cudaDevAttrMaxBlockDimY),
                          attribute(cudaDevAttrMaxBlockDimZ)},
            .shared_by_default = attribute(cudaDevAttrMaxSharedMemoryPerBlock),
            .shared_by_opting_in = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
            .has_watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0};
}

inline device_description const& remembered_description(int device, call_site site) {
    thread_local int described = -1;
    thread_local device_description description;
    if (described != device) description = describe_device(device, site);
    described = device;
    return description;
}

struct gpu_settings {
    cudaStream_t stream = nullptr;
    int device = -1;       // Below 0 for the thread's current one.
    int thread_block = 0;  // 0 for the library's choice.
    double budget = 0;     // Seconds for a launch; 0 for no limit but a watchdog's.

    /// 0 for no limit.
    double budget_on(device_description const& limits) const {
        if (budget == 0) return limits.has_watchdog ? watchdog_budget : 0;
        return budget < std::numeric_limits<double>::max() ? budget : 0;
    }
};

struct gpu_call : device_scope {
    cudaStream_t stream;
    call_site site;
    device_description limits;
    int thread_block;
    double budget;

    [[gnu::noinline]] gpu_call(gpu_settings const& settings, call_site caller)
        : device_scope(settings.device, caller),
          stream(settings.stream),
          site(caller),
          limits(remembered_description(device(), site)),
          thread_block(settings.thread_block),
          budget(settings.budget_on(limits)) {
        if (recording::current != nullptr) enter_recording();
    }

    memory<device_memory>::scratch borrow(index bytes) const { return {bytes, stream, site}; }

    void wait() const {
        require_uncaptured(stream, "wait()", "wait after a replay instead", site);
        wait_for_stream(stream, site);
    }

    /// The most points in one launch. A thread's number then has 32 bits, even with halo lanes.
    double max_points() const { return min_of(limits.max_blocks, 1 << 28); }

private:
    /// Work on any other stream would run once, now, and be missing from the replays.
    [[gnu::cold]] void enter_recording() {
        stream = recording::stream_for(stream, device(), site);
        if (device() != recording::current->device)
            refuse_capture("work on a second device", "give each device a graph of its own", site);
        if (capture_of(stream, site) != capture_of(recording::current->stream, site))
            refuse_capture("work on a stream that is not part of the capture",
                           "bring that stream in with other.after(backend) first", site);
    }
};

class gpu_event {
public:
    /// Marks the work that is queued so far.
    explicit gpu_event(gpu_call const& call, unsigned flags = cudaEventDefault) : gpu_event() {
        check_cuda(cudaEventCreateWithFlags(&handle_, flags), "create an event", call.site);
        check_cuda(cudaEventRecord(handle_, call.stream), "record an event", call.site);
    }
    gpu_event(gpu_event const&) = delete;
    gpu_event& operator=(gpu_event const&) = delete;
    ~gpu_event() {
        if (handle_ != nullptr) check_release(cudaEventDestroy(handle_));
    }

    cudaEvent_t get() const { return handle_; }

private:
    gpu_event() = default;

    cudaEvent_t handle_ = nullptr;
};

/// Makes the work on `later` wait for what `earlier` has queued so far. If that is being captured, `later` joins it.
inline void order_streams(gpu_settings const& later, gpu_settings const& earlier, call_site site) {
    cudaStream_t const waiting = recording::stream_for(later.stream, later.device, site);
    capture_id const source = capture_of(recording::stream_for(earlier.stream, earlier.device, site), site);
    if (capture_id const own = capture_of(waiting, site); own && own != source)
        refuse_capture("after() of a stream that is not part of the capture", "order the streams before each replay",
                       site);
    if (source && is_legacy(waiting))
        refuse_capture("after() on the default stream", "give that backend a stream of its own", site);
    gpu_event const queued({earlier, site}, cudaEventDisableTiming);
    device_scope const scope(later.device, site);
    check_cuda(cudaStreamWaitEvent(waiting, queued.get()), "order two streams", site);
}

}  // namespace isotach::detail
