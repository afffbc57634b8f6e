// Showing an operation to the profiler. Without one, an operation loads one pointer and tests it; all the rest is out of
// line, and is compiled once for each backend and rank, not for each program.
#pragma once

#include <isotach/dispatch/checks.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/observer.hpp>

#include <type_traits>

namespace isotach::detail {

inline bool is_observed() { return __builtin_expect(__atomic_load_n(&observer, __ATOMIC_RELAXED) != nullptr, 0); }

/// The bytes of the elements that the arguments touch, each once.
template <int Rank>
[[gnu::cold, gnu::noinline]] index touched_bytes(checked_argument<Rank> const* arguments, int count) {
    index total = 0;
    for (int n = 0; n < count; ++n) {
        footprint<Rank> const& elements = arguments[n].elements;
        index bytes = elements.element_bytes;
        for (int axis = 0; axis < Rank; ++axis)
            if (elements.strides[axis] != 0) bytes *= elements.sizes[axis];
        total += bytes;
    }
    return total;
}

/// Lives while an operation's work is done or queued. `begin` is for when `is_observed()`.
class observation {
public:
    observation() = default;
    observation(observation const&) = delete;
    observation& operator=(observation const&) = delete;
    ~observation() { delete notes_; }

    /// For work that the calling thread does itself.
    [[gnu::cold]] void begin(observed_call const& call) {
        if (auto* const open = __atomic_load_n(&observer, __ATOMIC_ACQUIRE)) notes_ = open(call);
    }

    template <class Backend>
    [[gnu::cold, gnu::noinline]] void begin([[maybe_unused]] Backend const& executor, observed_call call) {
        if constexpr (requires { typename refinements<Backend>::only_describes; }) {
            return;
        } else if constexpr (wrapper<Backend>) {
            begin(executor.inner(), call);
        } else {
            call.queue.on_device = std::is_same_v<typename Backend::memory_space, device_memory>;
            if constexpr (requires { locate_work(call.queue, executor, call.site); })
                if (!locate_work(call.queue, executor, call.site)) return;
            begin(call);
        }
    }

private:
    observer_notes* notes_ = nullptr;
};

}  // namespace isotach::detail
