// Turning CUDA's status codes into refusals. A kernel's failure surfaces in some later call, so the last launches are
// kept for its message. Only nvcc compiles this.
#pragma once

#include <isotach/core/error.hpp>

#include <cuda_runtime.h>

#include <cstdint>
#include <mutex>
#include <string>

namespace isotach::detail {

/// The library's last launches, from all threads.
class launch_journal {
public:
    static constexpr int capacity = 16;

    static launch_journal& shared() {
        static constinit launch_journal journal;
        return journal;
    }

    void add(char const* what, call_site site, int device, cudaStream_t stream) {
        std::lock_guard const lock(guard_);
        entries_[count_ % capacity] = {what, site, device, stream, count_};
        ++count_;
    }

    std::uint64_t count() {
        std::lock_guard const lock(guard_);
        return count_;
    }

    /// Notes that the launches on a stream that came before number `end` have succeeded.
    void settle(int device, cudaStream_t stream, std::uint64_t end) {
        std::lock_guard const lock(guard_);
        for (entry& each : entries_)
            if (each.device == device && each.stream == stream && each.number < end) each.what = nullptr;
    }

    /// Those that are not known to have succeeded, the newest first.
    std::string suspects() {
        std::lock_guard const lock(guard_);
        std::string all;
        for (int age = 1; age <= capacity; ++age) {
            entry const& each = entries_[(count_ - age) % capacity];
            if (each.what == nullptr) continue;
            auto const one = std::string(each.what) + " at " + each.site.file + ":" + std::to_string(each.site.line);
            if ((all + ",").find(one + ",") == std::string::npos) all += (all.empty() ? "" : ", ") + one;
        }
        return all;
    }

private:
    struct entry {
        char const* what;
        call_site site;
        int device;
        cudaStream_t stream;
        std::uint64_t number;
    };

    std::mutex guard_;
    entry entries_[capacity]{};
    std::uint64_t count_ = 0;
};

/// CUDA's own words, except where they mislead.
inline char const* cause_of(cudaError_t status) {
    int driver = 0;
    switch (status) {
        case cudaErrorInsufficientDriver:
            return cudaDriverGetVersion(&driver) == cudaSuccess && driver > 0 ? "the driver is too old" : "no driver";
        case cudaErrorStubLibrary:
            return "no driver, only its stub library";
        case cudaErrorNoDevice:
            return "no device";
        case cudaErrorNoKernelImageForDevice:
            return "the program has no code for this GPU's architecture";
        default:
            return cudaGetErrorString(status);
    }
}

/// The likely cause of a failure inside a kernel, or null for a status that concerns only the call that returned it.
inline char const* kernel_failure_hint(cudaError_t status) {
    switch (status) {
        case cudaErrorLaunchFailure:
        case cudaErrorIllegalInstruction:
            return "A kernel traps if a constexpr helper reads a namespace-scope table, or a reference to such a "
                   "constant: move it into the body, or pass it as an argument. Deep recursion needs more stack_bytes.";
        case cudaErrorIllegalAddress:
        case cudaErrorMisalignedAddress:
        case cudaErrorInvalidAddressSpace:
        case cudaErrorInvalidPc:
        case cudaErrorHardwareStackError:
            return "The checked backend finds indices out of range. Deep recursion needs more stack_bytes.";
        case cudaErrorLaunchTimeout:
            return "A smaller time_budget splits the work further.";
        case cudaErrorAssert:
            return "The assertion's text is on standard error.";
        default:
            return nullptr;
    }
}

[[noreturn, gnu::cold]] inline void refuse_cuda(cudaError_t status, char const* action, call_site site) {
    cudaGetLastError();
    char const* const hint = kernel_failure_hint(status);
    if (hint == nullptr) refuse(site, "CUDA failed to %s: %s", action, cause_of(status));
    std::string const suspects = launch_journal::shared().suspects();
    if (suspects.empty())
        refuse(site,
               "cannot %s, because earlier work on the GPU has failed (%s), and CUDA is unusable until the process "
               "restarts. None of Isotach's recent launches was still running, so look at other code's kernels.",
               action, cause_of(status));
    refuse(site,
           "cannot %s, because earlier work on the GPU has failed (%s), and CUDA is unusable until the process "
           "restarts. %s The cause is other code's kernel or one of these launches, the newest first: %s",
           action, cause_of(status), hint, suspects.c_str());
}

/// Judges a call by its own status, so that an error left by someone else's call is not blamed on it.
inline void check_cuda(cudaError_t status, char const* action, call_site site) {
    if (status != cudaSuccess) refuse_cuda(status, action, site);
}

/// For a call that releases something, which cannot refuse. It fails only once the context is lost, which the next
/// operation reports, or while the process ends.
inline void check_release(cudaError_t status) {
    if (status != cudaSuccess) cudaGetLastError();
}

inline int current_device(call_site site) {
    int device = 0;
    check_cuda(cudaGetDevice(&device), "find the device", site);
    return device;
}

[[gnu::noinline]] inline void wait_for_stream(cudaStream_t stream, call_site site) {
    auto& journal = launch_journal::shared();
    std::uint64_t const end = journal.count();
    check_cuda(cudaStreamSynchronize(stream), "finish the queued work", site);
    journal.settle(current_device(site), stream, end);
}

}  // namespace isotach::detail
