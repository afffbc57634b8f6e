// CUDA device memory, with a stream-ordered pool of scratch for each device. Only nvcc compiles this.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/core/thread_owned.hpp>
#include <isotach/sid/concept.hpp>
#include <isotach/sid/padded.hpp>
#include <isotach/storage/buffer.hpp>
#include <isotach/storage/device_capture.hpp>
#include <isotach/storage/device_errors.hpp>
#include <isotach/storage/device_pool.hpp>
#include <isotach/storage/device_scope.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace isotach::detail {

template <>
struct memory<device_memory> {
    static constexpr char const* name = "device";

    /// If memory is short, it waits for `stream`, whose temporaries can then be given back.
    [[gnu::noinline]] static buffer allocate(index bytes, char const* purpose, call_site site,
                                             cudaStream_t stream = nullptr) {
        detail::require_uncaptured(stream, "make_field", "make the field before the capture", site);
        return allocate_for<holder::field>(bytes, purpose, stream, site);
    }

    /// Pinned host memory.
    [[gnu::noinline]] static buffer allocate_visible(index bytes, call_site site) {
        relaxed_capture const allowed;
        void* address = nullptr;
        auto const size = static_cast<std::size_t>(bytes);
        check_cuda(cudaHostAlloc(&address, size, cudaHostAllocPortable | cudaHostAllocMapped), "allocate pinned memory",
                   site);
        return {address, size, 0, [](void* old, std::size_t) { check_release(cudaFreeHost(old)); }};
    }

    /// For layers that cannot name CUDA's types.
    static void require_uncaptured(cudaStream_t stream, char const* what, char const* way_out, call_site site) {
        detail::require_uncaptured(stream, what, way_out, site);
    }

    static bool holds(void const* pointer) {
        cudaPointerAttributes found{};
        // Without a working device, the launch that follows gives the better message.
        if (cudaPointerGetAttributes(&found, pointer) != cudaSuccess) return true;
        return found.type == cudaMemoryTypeDevice || found.devicePointer == pointer;
    }

    /// A field does not know the streams that write it, so this waits for all of its device's.
    [[gnu::noinline]] static void fetch(void* to, void const* from, std::size_t bytes, label const& called,
                                        call_site site) {
        detail::require_uncaptured(cudaStreamPerThread, "a look at a field's elements", "look between the replays",
                                   site);
        cudaPointerAttributes found{};
        check_cuda(cudaPointerGetAttributes(&found, from), "look up a field", site);
        if (found.type == cudaMemoryTypeUnregistered && found.devicePointer != from)
            refuse(site, "%s must be in device memory, but %p is a host address", called.spelled().text, from);
        device_scope const scope(found.type == cudaMemoryTypeDevice ? found.device : -1, site);
        check_cuda(cudaDeviceSynchronize(), "finish the queued work", site);
        refuse_device_strays();
        check_cuda(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "read an element", site);
    }

    static bool has_several_devices() {
        static bool const found = [] {
            int count = 0;
            check_release(cudaGetDeviceCount(&count));
            return count > 1;
        }();
        return found;
    }

    /// A GPU has an address for another's memory only once peer access is enabled.
    [[gnu::noinline]] static void require_reachable(int device, void const* pointer, label const& called,
                                                    call_site site) {
        device_scope const scope(device, site);
        cudaPointerAttributes found{};
        check_cuda(cudaPointerGetAttributes(&found, pointer), "look up a field", site);
        if (found.type == cudaMemoryTypeDevice && found.device != device && found.devicePointer == nullptr)
            refuse(site,
                   "%s is on GPU %d, but the backend runs on GPU %d; make the field with this backend, or enable peer "
                   "access",
                   called.spelled().text, found.device, device);
    }

    [[gnu::noinline]] static void fill(std::byte* address, unsigned char byte, index bytes, call_site site) {
        finish_apart(site, [&](cudaStream_t own) {
            return cudaMemsetAsync(address, byte, static_cast<std::size_t>(bytes), own);
        });
    }

    /// The lanes at the ends of a row compute with its padding. NaN there would send their warps down the slow path of
    /// each division.
    [[gnu::noinline]] static void zero_padding(std::byte* address, padded_rows const& rows, call_site site) {
        finish_apart(site, [&](cudaStream_t own) { return queue_zero_padding(address, rows, own); });
    }

    /// On a device, all rows of a padded layout are equally far apart. Those too long for a pitch are left as they are.
    static cudaError_t queue_zero_padding(std::byte* address, padded_rows const& rows, cudaStream_t stream) {
        index const end = rows.first + rows.count * rows.pitch;
        cudaError_t status = cudaMemsetAsync(address, 0, rows.first, stream);
        if (status == cudaSuccess) status = cudaMemsetAsync(address + end, 0, rows.bytes - end, stream);
        if (status == cudaSuccess && rows.pitch > rows.length && rows.pitch <= INT32_MAX)
            status = cudaMemset2DAsync(address + rows.first + rows.length, rows.pitch, 0, rows.pitch - rows.length,
                                       rows.count, stream);
        return status;
    }

    /// Returns when what `queue(stream)` starts is done, so that work on any stream may follow. It waits for no other
    /// work.
    template <class Queue>
    static void finish_apart(call_site site, Queue const& queue) {
        relaxed_capture const allowed;
        cudaStream_t own = nullptr;
        check_cuda(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), "create a stream", site);
        cudaError_t status = queue(own);
        if (status == cudaSuccess) status = cudaStreamSynchronize(own);
        check_release(cudaStreamDestroy(own));
        check_cuda(status, "fill a new field", site);
    }

    /// Where a column kernel notes a stray access. All share one, which the next wait looks at.
    static stray_record* strays(stray_record&, call_site site) {
        static buffer const& page =
            *new buffer(allocate_visible(sizeof(stray_record), site));  // Kernels outlive statics.
        [[maybe_unused]] static bool const is_set = (device_strays = new (page.data()) stray_record, true);
        return device_strays;
    }

    /// Each host thread has one, in pinned host memory.
    template <class T>
    static T* mailbox(T&, call_site site) {
        static_assert(sizeof(T) <= mailbox_bytes, "isotach: a reduction returns at most 4096 bytes");
        return reinterpret_cast<T*>(pinned_page(site));
    }

    static bool is_in_mailbox(void const* place) {
        auto const start = reinterpret_cast<std::uintptr_t>(own_page().data());
        return reinterpret_cast<std::uintptr_t>(place) - start < mailbox_bytes;
    }

    /// The memory is valid for work that is queued on the stream while this lives. A recording lends its graph's. In
    /// other code's capture, CUDA turns the pool's calls into nodes of that graph.
    class scratch {
    public:
        [[gnu::noinline]] scratch(index bytes, cudaStream_t stream, call_site site) : stream_(stream) {
            if (bytes == 0) return;
            if (recording::current != nullptr) {
                lender_ = &recording::current->memory;
                address_ = lender_->lend(
                    bytes, stream, [&] { return allocate_for<holder::graph>(bytes, "temporaries", stream, site); });
                return;
            }
            device_pool& pool = device_pool::current(site);
            device_ = pool.device;
            pool.allocate(bytes, "temporaries", stream, site, [&](std::size_t size) {
                return cudaMallocFromPoolAsync(&address_, size, pool.handle(site), stream);
            });
        }

        /// For work on any stream, which must end before this does.
        scratch(index bytes, call_site site) : scratch(bytes, cudaStreamPerThread, site) {
            detail::require_uncaptured(stream_, "a backend that waits for its stages", "use iso::cuda", site);
            wait_for_stream(stream_, site);
        }

        scratch(scratch const&) = delete;
        scratch& operator=(scratch const&) = delete;
        [[gnu::noinline]] ~scratch() {
            if (address_ == nullptr) return;
            if (lender_ != nullptr) {
                lender_->take_back(address_);
                return;
            }
            // A default stream's handle stands for that of the current device.
            device_scope const scope(device_);
            check_release(cudaFreeAsync(address_, stream_));
        }

        std::byte* data() const { return static_cast<std::byte*>(address_); }

    private:
        void* address_ = nullptr;
        cudaStream_t stream_;
        int device_ = 0;
        graph_memory* lender_ = nullptr;
    };

private:
    static constexpr std::size_t mailbox_bytes = 4096;

    template <holder Kind>
    static buffer allocate_for(index bytes, char const* purpose, cudaStream_t stream, call_site site) {
        device_pool& pool = device_pool::current(site);
        relaxed_capture const allowed;
        void* address = nullptr;
        pool.allocate(bytes, purpose, stream, site, [&](std::size_t size) { return cudaMalloc(&address, size); });
        pool.count(Kind, bytes);
        return {address, static_cast<std::size_t>(bytes), 0, release<Kind>};
    }

    /// CUDA first finishes the work that may use the buffer. Recorded work has yet to run, so its graph keeps the
    /// buffer.
    template <holder Kind>
    static void release(void* address, std::size_t size) {
        if (recording::current != nullptr) return recording::current->memory.keep({address, size, 0, release<Kind>});
        relaxed_capture const allowed;
        cudaPointerAttributes found{};
        if (cudaPointerGetAttributes(&found, address) == cudaSuccess)
            device_pool::of(found.device).count(Kind, -static_cast<index>(size));
        check_release(cudaFree(address));
    }

    struct mailbox_page {
        buffer memory;
    };

    static buffer& own_page() { return thread_owned<mailbox_page>::get().memory; }

    static std::byte* pinned_page(call_site site) {
        buffer& page = own_page();
        if (page.data() == nullptr) page = allocate_visible(mailbox_bytes, site);
        return page.data();
    }
};

}  // namespace isotach::detail
