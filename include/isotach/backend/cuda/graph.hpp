// Capturing a backend's work as a CUDA graph, and replaying it.
#pragma once

#include <isotach/backend/cuda/call.hpp>
#include <isotach/backend/cuda/timing.hpp>

#include <cuda_runtime.h>

#include <cstddef>
#include <utility>

namespace isotach {
namespace detail {

/// Not a `std::unique_ptr`, whose header is slow to compile.
template <class Handle, auto Destroy>
buffer cuda_owner(Handle handle) {
    return {handle, 0, 0, [](void* old, std::size_t) {
                relaxed_capture const allowed;
                check_release(Destroy(static_cast<Handle>(old)));
            }};
}

class graph_recorder;

}  // namespace detail

/// What `cuda::capture` gives. It owns the temporaries of the captured work, but not its fields.
class cuda_graph {
public:
    cuda_graph() = default;

    /// Queues the captured work on the stream and device of the backend that captured it.
    void replay(detail::call_site site = detail::call_site::here()) const {
        if (executable_.data() == nullptr)
            detail::refuse(site, "cannot replay a graph that is empty or has been moved from");
        detail::device_scope const scope(device_, site);
        detail::require_uncaptured(stream_, "the replay of a graph", "call the work that it captured instead", site);
        detail::observation seen;
        if (detail::is_observed()) detail::begin_replay(seen, device_, stream_, site);
        detail::check_cuda(cudaGraphLaunch(reinterpret_cast<cudaGraphExec_t>(executable_.data()), stream_),
                           "replay a graph", site);
        auto& journal = detail::launch_journal::shared();
        journal.add("a graph captured", captured_at_, device_, stream_);
        journal.add("a graph's replay", site, device_, stream_);
    }

private:
    friend detail::graph_recorder;

    detail::graph_memory memory_;
    detail::buffer executable_;
    cudaStream_t stream_ = nullptr;
    int device_ = 0;
    detail::call_site captured_at_{};
};

namespace detail {

/// Its thread records from construction until `finish`. Without that, the capture is dropped.
class graph_recorder {
public:
    graph_recorder(gpu_settings const& settings, call_site site) : stream_(settings.stream), site_(site) {
        device_scope const scope(settings.device, site);
        require_uncaptured(stream_, "another capture", "call its work directly", site);
        state_.device = scope.device();
        state_.stream = stream_;
        if (is_legacy(stream_)) {
            // A blocking stream, so that other code's use of the legacy one fails, and does not just miss the graph.
            check_cuda(cudaStreamCreate(&state_.stream), "create a stream", site);
            stand_in_ = cuda_owner<cudaStream_t, cudaStreamDestroy>(state_.stream);
            state_.stands_in = true;
        }
        check_cuda(cudaStreamBeginCapture(state_.stream, cudaStreamCaptureModeThreadLocal), "begin a capture", site);
        recording::current = &state_;
    }
    graph_recorder(graph_recorder const&) = delete;
    graph_recorder& operator=(graph_recorder const&) = delete;
    ~graph_recorder() {
        if (recording::current == &state_) check_release(end());
    }

    cuda_graph finish() {
        device_scope const scope(state_.device, site_);
        check_cuda(end(), "capture a graph", site_);
        cudaGraphExec_t executable = nullptr;
        check_cuda(cudaGraphInstantiateWithFlags(&executable, reinterpret_cast<cudaGraph_t>(graph_.data()), 0),
                   "instantiate a graph", site_);
        cuda_graph result;
        result.executable_ = cuda_owner<cudaGraphExec_t, cudaGraphExecDestroy>(executable);
        result.memory_ = std::move(state_.memory);
        result.stream_ = stream_;
        result.device_ = state_.device;
        result.captured_at_ = site_;
        return result;
    }

private:
    /// Whatever it returns, no stream is part of the capture afterwards.
    cudaError_t end() {
        recording::current = nullptr;
        device_scope const scope(state_.device);
        cudaGraph_t graph = nullptr;
        cudaError_t const status = cudaStreamEndCapture(state_.stream, &graph);
        if (status == cudaSuccess) graph_ = cuda_owner<cudaGraph_t, cudaGraphDestroy>(graph);
        return status;
    }

    cudaStream_t stream_;
    call_site site_;
    recording state_;
    buffer stand_in_, graph_;
};

}  // namespace detail
}  // namespace isotach
