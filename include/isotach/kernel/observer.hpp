// The hook through which a profiler sees the operations of every source in a process. Without one, an operation loads
// one pointer and tests it. Only plain data and function pointers pass, so each side can come from another compiler.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/error.hpp>
#include <isotach/kernel/backend.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

enum class event_state : std::uint8_t { pending, timed, failed };

/// How the work of an asynchronous backend is timed. None of these waits for the device or throws.
struct device_clock {
    /// The event gets its time when the stream has done all that is queued so far. A null event is created first.
    bool (*mark)(void*& event, int device, void* stream);
    event_state (*elapsed)(void* from, void* to, int device, double& seconds);
    void (*destroy)(void* event, int device);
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
    fill_halo,
    copy,
    copy_to_device,
    copy_to_host,
    replay
};

/// An operation that has passed its checks.
struct observed_call {
    call_kind kind;
    char const* program;  // What `spelling_of` gives, or null.
    call_site site;
    index bytes = 0;  // That it must read and write.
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

/// Null while no profiler lives. It can still be called just after it was taken away, and then returns null.
/// Shared libraries that hide their symbols share it too.
[[gnu::visibility("default")]] inline observer_notes* (*observer)(observed_call const&) = nullptr;

inline bool is_observed() { return __builtin_expect(__atomic_load_n(&observer, __ATOMIC_RELAXED) != nullptr, 0); }

/// Lives while an operation's work is done or queued. `begin` is for when `is_observed()`, and is compiled once for
/// each backend, not for each program.
class observation {
public:
    observation() = default;
    observation(observation const&) = delete;
    observation& operator=(observation const&) = delete;
    ~observation() { delete notes_; }

    void begin(observed_call const& call) {
        if (auto* const open = __atomic_load_n(&observer, __ATOMIC_ACQUIRE)) notes_ = open(call);
    }

    /// With `ByHost`, the calling thread does the work itself, whatever the backend.
    template <bool ByHost = false, class Backend>
    [[gnu::cold, gnu::noinline]] void begin([[maybe_unused]] Backend const& executor,
                                            [[maybe_unused]] observed_call call) {
        if constexpr (wrapper<Backend>) {
            begin<ByHost>(executor.inner(), call);
        } else {
            call.queue.on_device = !ByHost && std::is_same_v<typename Backend::memory_space, device_memory>;
            if constexpr (!ByHost && requires { locate_work(call.queue, executor, call.site); })
                if (!locate_work(call.queue, executor, call.site)) return;
            begin(call);
        }
    }

private:
    observer_notes* notes_ = nullptr;
};

}  // namespace isotach::detail
