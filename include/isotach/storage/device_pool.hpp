// The memory that the library holds on each device, and what it does when there is no more. Only nvcc compiles this.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/storage/device_capture.hpp>
#include <isotach/storage/device_errors.hpp>
#include <isotach/storage/device_scope.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <mutex>

namespace isotach::detail {

/// What holds a buffer that is not from the pool of temporaries.
enum class holder : std::uint8_t { field, graph };

class device_pool {
public:
    int const device;

    [[gnu::noinline]] static device_pool& of(int device) {
        static std::mutex mutex;
        // Never destroyed, since a static field may outlive it.
        static device_pool* newest = nullptr;
        std::lock_guard const lock(mutex);
        for (device_pool* each = newest; each != nullptr; each = each->older_)
            if (each->device == device) return *each;
        return *(newest = new device_pool(device, newest));
    }

    static device_pool& current(call_site site) { return of(current_device(site)); }

    /// Returns the bytes that such holders have, after adding `change` to them.
    index count(holder kind, index change = 0) {
        std::lock_guard const lock(mutex_);
        return (kind == holder::field ? field_bytes_ : graph_bytes_) += change;
    }

    /// The pool is the library's own, because it must keep its memory and the device's default pool is the model's.
    [[gnu::noinline]] cudaMemPool_t handle(call_site site) {
        std::lock_guard const lock(mutex_);
        if (handle_ == nullptr) {
            relaxed_capture const allowed;
            cudaMemPoolProps properties{};
            properties.allocType = cudaMemAllocationTypePinned;
            properties.location = {cudaMemLocationTypeDevice, device};
            check_cuda(cudaMemPoolCreate(&handle_, &properties), "create a memory pool", site);
            std::uint64_t keep = UINT64_MAX;
            check_cuda(cudaMemPoolSetAttribute(handle_, cudaMemPoolAttrReleaseThreshold, &keep), "set up a pool", site);
        }
        return handle_;
    }

    /// Calls `attempt(bytes)`, and once more after giving back the pool's unused memory, if there was too little.
    template <class Attempt>
    void allocate(index bytes, char const* purpose, cudaStream_t stream, call_site site, Attempt const& attempt) {
        cudaError_t status = attempt(static_cast<std::size_t>(bytes));
        if (status == cudaErrorMemoryAllocation) {
            trim(stream, site);
            status = attempt(static_cast<std::size_t>(bytes));
        }
        if (status == cudaErrorMemoryAllocation) refuse_allocation(bytes, purpose, stream, site);
        check_cuda(status, "allocate device memory", site);
    }

private:
    device_pool(int number, device_pool* older) : device(number), older_(older) {}

    /// Memory that a stream has freed counts as used until the host has seen that stream pass the point.
    [[gnu::cold]] void trim(cudaStream_t stream, call_site site) {
        cudaGetLastError();
        relaxed_capture const allowed;
        if (!is_capturing(stream, site)) wait_for_stream(stream, site);
        check_cuda(cudaMemPoolTrimTo(handle(site), 0), "trim a pool", site);
    }

    [[noreturn, gnu::cold]] void refuse_allocation(index bytes, char const* purpose, cudaStream_t stream,
                                                   call_site site) {
        trim(stream, site);
        relaxed_capture const allowed;
        std::size_t free = 0;
        std::size_t total = 0;
        std::uint64_t pooled = 0;
        check_cuda(cudaMemGetInfo(&free, &total), "measure the free memory", site);
        check_cuda(cudaMemPoolGetAttribute(handle(site), cudaMemPoolAttrReservedMemCurrent, &pooled), "measure a pool",
                   site);
        refuse<out_of_memory>(site,
                              "cannot allocate %lld bytes of device memory for %s: GPU %d has %zu bytes free of %zu, "
                              "and Isotach holds %lld bytes in fields and %lld in temporaries",
                              static_cast<long long>(bytes), purpose, device, free, total,
                              static_cast<long long>(count(holder::field)),
                              static_cast<long long>(pooled) + count(holder::graph));
    }

    device_pool* older_;
    std::mutex mutex_;
    cudaMemPool_t handle_ = nullptr;
    index field_bytes_ = 0, graph_bytes_ = 0;
};

}  // namespace isotach::detail
