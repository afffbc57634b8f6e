// CUDA device memory, with a stream-ordered pool of scratch for each device. Only nvcc compiles this.
#pragma once

#include <isotach/sid/concept.hpp>
#include <isotach/storage/buffer.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

namespace isotach::detail {

/// Judges a call by its own status, so that an error left by someone else's call is not blamed on it.
inline void check_cuda(cudaError_t status, char const* action, call_site site) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    refuse(site, "CUDA failed to %s: %s", action, cudaGetErrorString(status));
}

template <>
struct memory<device_memory> {
    static constexpr char const* name = "device";

    static buffer allocate(index bytes, char const* purpose, call_site site) {
        void* block = nullptr;
        check_allocation(cudaMalloc(&block, static_cast<std::size_t>(bytes)), bytes, purpose, site);
        // The status is dropped because a static field may outlive the CUDA runtime.
        return {block, static_cast<std::size_t>(bytes), 0, [](void* old, std::size_t) { cudaFree(old); }};
    }

    static bool holds(void const* pointer) {
        cudaPointerAttributes found{};
        // Without a working device, the launch that follows gives the better message.
        return cudaPointerGetAttributes(&found, pointer) != cudaSuccess || found.devicePointer == pointer;
    }

    /// Each host thread has one, in pinned host memory.
    template <class T>
    static T* mailbox(T&, call_site site) {
        static_assert(sizeof(T) <= mailbox_bytes, "isotach: a reduction returns at most 4096 bytes");
        return reinterpret_cast<T*>(pinned_page(site));
    }

    /// The memory is valid for work that is queued on the stream while this lives.
    class scratch {
    public:
        scratch(index bytes, cudaStream_t stream, call_site site) : stream_(stream) {
            if (bytes > 0)
                check_allocation(cudaMallocFromPoolAsync(&block_, static_cast<std::size_t>(bytes), pool(site), stream),
                                 bytes, "temporaries", site);
        }
        /// For work on any stream, which must end before this does.
        scratch(index bytes, call_site site) : scratch(bytes, nullptr, site) {
            check_cuda(cudaStreamSynchronize(nullptr), "wait for memory", site);
        }
        scratch(scratch const&) = delete;
        scratch& operator=(scratch const&) = delete;
        ~scratch() {
            if (block_ != nullptr) cudaFreeAsync(block_, stream_);
        }

        std::byte* data() const { return static_cast<std::byte*>(block_); }

    private:
        void* block_ = nullptr;
        cudaStream_t stream_;
    };

private:
    static constexpr std::size_t mailbox_bytes = 4096;

    static std::byte* pinned_page(call_site site) {
        thread_local buffer page;
        if (page.data() == nullptr) {
            void* block = nullptr;
            check_cuda(cudaHostAlloc(&block, mailbox_bytes, cudaHostAllocPortable | cudaHostAllocMapped),
                       "allocate pinned memory", site);
            page = {block, mailbox_bytes, 0, [](void* old, std::size_t) { cudaFreeHost(old); }};
        }
        return page.data();
    }

    static void check_allocation(cudaError_t status, index bytes, char const* purpose, call_site site) {
        if (status == cudaSuccess) return;
        cudaGetLastError();
        refuse(site, "cannot allocate %lld bytes of device memory for %s: %s", static_cast<long long>(bytes), purpose,
               cudaGetErrorString(status));
    }

    /// The pool is the library's own, because it must keep its memory and the device's default pool is the model's.
    static cudaMemPool_t pool(call_site site) {
        static std::mutex guard;
        static std::map<int, cudaMemPool_t> pools;
        int device = 0;
        check_cuda(cudaGetDevice(&device), "find the device", site);
        std::lock_guard const lock(guard);
        cudaMemPool_t& found = pools[device];
        if (found == nullptr) {
            cudaMemPoolProps properties{};
            properties.allocType = cudaMemAllocationTypePinned;
            properties.location = {cudaMemLocationTypeDevice, device};
            check_cuda(cudaMemPoolCreate(&found, &properties), "create a memory pool", site);
            std::uint64_t keep = UINT64_MAX;
            check_cuda(cudaMemPoolSetAttribute(found, cudaMemPoolAttrReleaseThreshold, &keep), "set up a pool", site);
        }
        return found;
    }
};

}  // namespace isotach::detail
