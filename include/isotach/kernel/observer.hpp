// The hook through which a profiler sees the operations of every source in a process. It holds only plain data and
// function pointers, so that the profiler, a model and the GPU's side can each come from another compiler.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/error.hpp>

#include <cstdint>

namespace isotach::detail {

/// How the work of an asynchronous backend is timed. None of these waits for the device, except `bandwidth`.
struct device_clock {
    void* (*create_event)(int device, call_site site);
    void (*destroy_event)(void* event);
    /// The event gets its time when the stream has done all that is queued so far.
    void (*record)(void* event, int device, void* stream, call_site site);
    /// The event gets its time at once, whatever is queued.
    void (*record_now)(void* event, int device, call_site site);
    /// Returns false while one of the two has no time yet.
    bool (*elapsed)(void* from, void* to, int device, double& seconds, call_site site);
    /// Measures the bytes a second that the device's memory allows.
    double (*bandwidth)(int device, call_site site);
};

/// Where an operation's work runs. Without a clock, it is done when the operation returns.
/// An asynchronous backend overloads `bool locate_work(work_queue&, backend, call_site)` to fill this in. That returns
/// false if the work is only being recorded for later.
struct work_queue {
    bool on_device = false;
    device_clock const* clock = nullptr;
    int device = 0;
    void* stream = nullptr;
    std::uint64_t stream_number = 0;  // Unlike the handle, it never stands for another stream.
};

enum class call_kind : std::uint8_t {
    run,
    column_kernel,
    reduction,
    prefix,
    copy,
    copy_to_device,
    copy_to_host,
    fill_halo
};

/// An operation that has passed its checks.
struct observed_call {
    call_kind kind;
    char const* program;  // What `spelling_of` gives, or null.
    call_site site;
    index bytes;  // That it must read and write.
    index bytes_to_device = 0, bytes_to_host = 0;
    work_queue queue{};
};

/// The compiler's name for this function, which holds that of the program's variable.
template <auto const& Program>
char const* spelling_of() {
    return __PRETTY_FUNCTION__;
}

/// An observer's notes on one operation, which are destroyed when that returns or throws.
struct observer_notes {
    virtual ~observer_notes() = default;
};

/// Null while no profiler lives. It returns null for an operation that it ignores. It can still be called just after
/// it was taken away. Shared libraries that hide their symbols share it too.
[[gnu::visibility("default")]] inline observer_notes* (*observer)(observed_call const&) = nullptr;

}  // namespace isotach::detail
