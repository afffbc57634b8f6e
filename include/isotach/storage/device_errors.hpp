// Turning CUDA's status codes into refusals. A kernel's failure surfaces in some later call, so the last launches are
// kept for its message. Only nvcc compiles this.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/stray.hpp>

#include <cuda_runtime.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>

namespace isotach::detail {

/// The places of the library's last launches, from all threads. A launch replaces the last one from its place.
class launch_journal {
public:
    static launch_journal& shared() {
        static constinit launch_journal journal;
        return journal;
    }

    void add(char const* what, call_site site, int device, cudaStream_t stream) {
        entry added{what, site, device, key_of(stream), 0};
        std::lock_guard const lock(mutex_);
        entry* place = entries_;
        for (entry& each : entries_) {
            if (each.is_like(added)) {
                each.number = ++count_;
                return;
            }
            if (each.number < place->number) place = &each;
        }
        has_forgotten_ |= place->number != 0;
        added.number = ++count_;
        *place = added;
    }

    std::uint64_t count() {
        std::lock_guard const lock(mutex_);
        return count_;
    }

    /// Notes that the launches on a stream have succeeded, up to number `last`.
    void settle(int device, cudaStream_t stream, std::uint64_t last) {
        std::lock_guard const lock(mutex_);
        for (entry& each : entries_)
            if (each.device == device && each.stream == key_of(stream) && each.number <= last) each = {};
    }

    /// Those that are not known to have succeeded, the newest first.
    [[gnu::cold, gnu::noinline]] std::string suspects() {
        std::lock_guard const lock(mutex_);
        std::string all;
        for (std::uint64_t before = UINT64_MAX;;) {
            entry next{};
            for (entry const& each : entries_)
                if (each.number < before && each.number > next.number) next = each;
            before = next.number;
            if (before == 0 && !has_forgotten_) return all;
            if (!all.empty()) all += ", ";
            if (before == 0 || all.size() > 1000) return all + "earlier ones";
            char place[1024];
            std::snprintf(place, sizeof place, "%s at %s:%d", next.what, next.site.file, next.site.line);
            all += place;
        }
    }

private:
    struct entry {
        char const* what = nullptr;
        call_site site{};
        int device = 0;
        void const* stream = nullptr;
        std::uint64_t number = 0;  // 0 if the entry is free.

        bool is_like(entry const& other) const {
            return site.line == other.site.line && site.file == other.site.file && what == other.what &&
                   stream == other.stream && device == other.device;
        }
    };

    /// One handle stands for another stream in each thread.
    static void const* key_of(cudaStream_t stream) {
        thread_local char const own = 0;
        return stream == cudaStreamPerThread ? static_cast<void const*>(&own) : stream;
    }

    std::mutex mutex_;
    entry entries_[32]{};
    std::uint64_t count_ = 0;
    bool has_forgotten_ = false;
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
        case cudaErrorStreamCaptureInvalidated:
            return "other code has made a call that a capture forbids, such as a wait, a cudaMalloc or any use of the "
                   "default stream";
        case cudaErrorStreamCaptureUnjoined:
            return "a stream that joined the capture has not rejoined; end with backend.after(that stream's backend)";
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
            return "The checked backend finds indices out of range. A GPU cannot read a namespace-scope table: move it "
                   "into the body, or pass it as an argument. Deep recursion needs more stack_bytes.";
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
               "restarts. None of Isotach's launches was still running, so look at other code's kernels.",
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

/// In pinned memory, from the first column kernel on.
[[gnu::visibility("default")]] inline std::atomic<stray_record*> device_strays = nullptr;

inline void refuse_device_strays() {
    if (stray_record* const record = device_strays) record->refuse_if_any();
}

[[gnu::noinline]] inline void wait_for_stream(cudaStream_t stream, call_site site) {
    auto& journal = launch_journal::shared();
    std::uint64_t const end = journal.count();
    check_cuda(cudaStreamSynchronize(stream), "finish the queued work", site);
    journal.settle(current_device(site), stream, end);
    refuse_device_strays();
}

}  // namespace isotach::detail
