// CUDA device memory, with a stream-ordered pool of scratch for each device. Only nvcc compiles this.
#pragma once

#include <isotach/sid/concept.hpp>
#include <isotach/storage/buffer.hpp>
#include <isotach/storage/device_errors.hpp>
#include <isotach/storage/device_pool.hpp>

#include <cuda_runtime.h>

#include <cstddef>

namespace isotach::detail {

template <>
struct memory<device_memory> {
    static constexpr char const* name = "device";

    /// If memory is short, it waits for `stream`, whose temporaries can then be given back.
    [[gnu::noinline]] static buffer allocate(index bytes, char const* purpose, call_site site,
                                             cudaStream_t stream = nullptr) {
        device_pool& pool = device_pool::current(site);
        void* block = nullptr;
        pool.allocate(bytes, purpose, stream, site, [&](std::size_t size) { return cudaMalloc(&block, size); });
        pool.count_fields(bytes);
        return {block, static_cast<std::size_t>(bytes), 0, release};
    }

    static bool holds(void const* pointer) {
        cudaPointerAttributes found{};
        // Without a working device, the launch that follows gives the better message.
        if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) return true;
        return found.type == cudaMemoryTypeDevice || found.devicePointer == pointer;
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
        [[gnu::noinline]] scratch(index bytes, cudaStream_t stream, call_site site) : stream_(stream) {
            if (bytes == 0) return;
            device_pool& pool = device_pool::current(site);
            device_ = pool.device;
            pool.allocate(bytes, "temporaries", stream, site, [&](std::size_t size) {
                return cudaMallocFromPoolAsync(&block_, size, pool.handle(site), stream);
            });
        }

        /// For work on any stream, which must end before this does.
        scratch(index bytes, call_site site) : scratch(bytes, cudaStreamPerThread, site) {
            wait_for_stream(stream_, site);
        }

        scratch(scratch const&) = delete;
        scratch& operator=(scratch const&) = delete;
        [[gnu::noinline]] ~scratch() {
            if (block_ == nullptr) return;
            // A default stream's handle stands for that of the current device.
            int current = device_;
            check_release(cudaGetDevice(&current));
            if (current != device_) check_release(cudaSetDevice(device_));
            check_release(cudaFreeAsync(block_, stream_));
            if (current != device_) check_release(cudaSetDevice(current));
        }

        std::byte* data() const { return static_cast<std::byte*>(block_); }

    private:
        void* block_ = nullptr;
        cudaStream_t stream_;
        int device_ = 0;
    };

private:
    static constexpr std::size_t mailbox_bytes = 4096;

    /// CUDA first finishes the work that may use the block.
    static void release(void* block, std::size_t size) {
        cudaPointerAttributes found{};
        if (cudaPointerGetAttributes(&found, block) == cudaSuccess)
            device_pool::of(found.device).count_fields(-static_cast<index>(size));
        check_release(cudaFree(block));
    }

    static std::byte* pinned_page(call_site site) {
        thread_local buffer page;
        if (page.data() == nullptr) {
            void* block = nullptr;
            check_cuda(cudaHostAlloc(&block, mailbox_bytes, cudaHostAllocPortable | cudaHostAllocMapped),
                       "allocate pinned memory", site);
            page = {block, mailbox_bytes, 0, [](void* old, std::size_t) { check_release(cudaFreeHost(old)); }};
        }
        return page.data();
    }
};

}  // namespace isotach::detail
