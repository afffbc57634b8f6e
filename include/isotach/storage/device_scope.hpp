// Changes to a host thread's CUDA state that last for a scope. Only nvcc compiles this.
#pragma once

#include <isotach/storage/device_errors.hpp>

namespace isotach::detail {

/// Makes a device current for its lifetime. A number below 0 stands for the one that already is.
class device_scope {
public:
    device_scope(int wanted, call_site site) { check_cuda(enter(wanted), "select the device", site); }

    /// For releasing something, which cannot refuse.
    explicit device_scope(int wanted) { check_release(enter(wanted)); }

    device_scope(device_scope const&) = delete;
    device_scope& operator=(device_scope const&) = delete;
    ~device_scope() {
        if (device_ != before_) check_release(cudaSetDevice(before_));
    }

    int device() const { return device_; }

private:
    cudaError_t enter(int wanted) {
        if (cudaError_t const status = cudaGetDevice(&before_); status != cudaSuccess) return status;
        device_ = wanted < 0 ? before_ : wanted;
        return device_ == before_ ? cudaSuccess : cudaSetDevice(device_);
    }

    int before_ = 0, device_ = 0;
};

/// Allows calls such as cudaMalloc while a graph is being captured. They take effect at once, and no replay repeats
/// them.
class relaxed_capture {
public:
    relaxed_capture() { exchange(); }
    relaxed_capture(relaxed_capture const&) = delete;
    relaxed_capture& operator=(relaxed_capture const&) = delete;
    ~relaxed_capture() { exchange(); }

private:
    void exchange() { check_release(cudaThreadExchangeStreamCaptureMode(&mode_)); }

    cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace isotach::detail
