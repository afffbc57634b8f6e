// Whether GPU work is going into a CUDA graph, and the memory that such a graph owns. A capture is either the
// library's, which is a `recording`, or one that other code has begun on a stream. Only nvcc compiles this.
#pragma once

#include <isotach/storage/buffer.hpp>
#include <isotach/storage/device_errors.hpp>

#include <optional>
#include <utility>
#include <vector>

namespace isotach::detail {

/// Buffers whose addresses are frozen into a graph.
class graph_memory {
public:
    /// The smallest idle buffer that fits, or else the buffer from `allocate()`. Only stream order keeps a buffer's
    /// users apart, so it serves one stream.
    template <class Allocate>
    void* lend(index bytes, cudaStream_t stream, Allocate const& allocate) {
        entry* best = nullptr;
        for (entry& each : entries_)
            if (each.is_idle && each.stream == stream && each.bytes >= bytes && (!best || each.bytes < best->bytes))
                best = &each;
        if (best == nullptr) best = &entries_.emplace_back(entry{allocate(), bytes, stream});
        best->is_idle = false;
        return best->memory.data();
    }

    void take_back(void const* lent) {
        for (entry& each : entries_) each.is_idle |= each.memory.data() == lent;
    }

    /// Holds a buffer, and never lends it.
    void keep(buffer memory) { entries_.push_back({std::move(memory)}); }

private:
    struct entry {
        buffer memory;
        index bytes = 0;
        cudaStream_t stream = nullptr;
        bool is_idle = false;
    };

    std::vector<entry> entries_;
};

/// Whether a handle is CUDA's legacy default stream, which cannot be captured.
inline bool is_legacy(cudaStream_t stream) {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    return stream == cudaStreamLegacy;
#else
    return stream == cudaStreamLegacy || stream == nullptr;
#endif
}

/// The number of the capture that a stream is part of.
using capture_id = std::optional<unsigned long long>;

inline capture_id capture_of(cudaStream_t stream, call_site site) {
    if (is_legacy(stream)) return {};
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long id = 0;
    check_cuda(cudaStreamGetCaptureInfo(stream, &status, &id), "query the stream", site);
    if (status == cudaStreamCaptureStatusInvalidated)
        refuse_cuda(cudaErrorStreamCaptureInvalidated, "capture a graph", site);
    return status == cudaStreamCaptureStatusActive ? capture_id(id) : capture_id();
}

/// While a thread has one, each of its operations on a GPU either goes into the graph or is refused.
struct recording {
    static inline thread_local recording* current = nullptr;

    int device = 0;
    cudaStream_t stream = nullptr;  // On which the capture began.
    bool stands_in = false;         // Whether it does so for the device's legacy stream.
    graph_memory memory;

    /// The stream that takes this thread's work for `stream`. A device below 0 is the current one.
    static cudaStream_t stream_for(cudaStream_t stream, int device, call_site site) {
        if (current == nullptr || !current->stands_in || !is_legacy(stream)) return stream;
        return (device < 0 ? current_device(site) : device) == current->device ? current->stream : stream;
    }
};

inline bool is_capturing(cudaStream_t stream, call_site site) {
    return recording::current != nullptr || capture_of(stream, site).has_value();
}

[[noreturn, gnu::cold]] inline void refuse_capture(char const* what, char const* way_out, call_site site) {
    refuse(site, "a CUDA graph cannot capture %s; %s", what, way_out);
}

inline void require_uncaptured(cudaStream_t stream, char const* what, char const* way_out, call_site site) {
    if (is_capturing(stream, site)) refuse_capture(what, way_out, site);
}

}  // namespace isotach::detail
