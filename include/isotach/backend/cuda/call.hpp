// One operation's hold on a GPU: the device is current while it lives, and it knows the stream and the limits.
#pragma once

#include <isotach/backend/cuda/launch_plan.hpp>
#include <isotach/backend/cuda/pacing.hpp>
#include <isotach/storage/device_memory.hpp>

#include <cuda_runtime.h>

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
            .most_blocks = attribute(cudaDevAttrMaxGridDimX),
            .most_threads = attribute(cudaDevAttrMaxThreadsPerBlock),
            .most_along = {attribute(cudaDevAttrMaxBlockDimX), attribute(cudaDevAttrMaxBlockDimY),
                           attribute(cudaDevAttrMaxBlockDimZ)},
            .shared_by_default = attribute(cudaDevAttrMaxSharedMemoryPerBlock),
            .shared_by_opting_in = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin),
            .has_watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0};
}

struct gpu_settings {
    cudaStream_t stream = nullptr;
    int device = -1;    // Below 0 for the thread's current one.
    int block = 0;      // 0 for the library's choice.
    double budget = 0;  // Seconds for a launch; 0 for no limit but a watchdog's.
};

/// Makes a device current for its lifetime.
class device_scope {
public:
    device_scope(int wanted, call_site site) : before_(current_device(site)), device_(wanted < 0 ? before_ : wanted) {
        if (device_ != before_) check_cuda(cudaSetDevice(device_), "select the backend's device", site);
    }
    device_scope(device_scope const&) = delete;
    device_scope& operator=(device_scope const&) = delete;
    ~device_scope() {
        if (device_ != before_) check_release(cudaSetDevice(before_));
    }

    int device() const { return device_; }

private:
    int before_, device_;
};

struct gpu_call : device_scope {
    cudaStream_t stream;
    call_site site;
    device_description limits;
    int block;
    double budget;

    [[gnu::noinline]] gpu_call(gpu_settings const& settings, call_site caller)
        : device_scope(settings.device, caller),
          stream(settings.stream),
          site(caller),
          limits(remembered_description()),
          block(settings.block),
          budget(settings.budget == 0 && limits.has_watchdog ? watchdog_budget : settings.budget) {}

    memory<device_memory>::scratch borrow(index bytes) const { return {bytes, stream, site}; }
    void wait() const { wait_for_stream(stream, site); }

    /// The most points in one launch. A thread's number then has 32 bits, even with halo lanes.
    double most_points() const { return lesser(limits.most_blocks, 1 << 28); }

private:
    device_description const& remembered_description() const {
        thread_local int described = -1;
        thread_local device_description description;
        if (described != device()) description = describe_device(device(), site);
        described = device();
        return description;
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

}  // namespace isotach::detail
