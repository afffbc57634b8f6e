// The threads that share a job. How they start is a backend's own matter, and is compiled once, not for each kernel.
#pragma once

#include <isotach/core/float_modes.hpp>

namespace isotach {
namespace detail {
struct thread_team;
}  // namespace detail

/// What each of `threads` threads calls with its number. They never wait for each other.
class thread_task {
public:
    void operator()(int thread, int threads) const {
        detail::default_float_modes const modes;
        call_(work_, thread, threads);
    }

private:
    friend detail::thread_team;

    template <class Work>
    explicit thread_task(Work const* work)
        : work_(work), call_([](void const* erased, int thread, int threads) {
              (*static_cast<Work const*>(erased))(thread, threads);
          }) {}

    void const* work_;
    void (*call_)(void const*, int, int);
};

namespace detail {

struct thread_team {
    int size;
    void const* backend;
    void (*start)(void const* backend, int threads, thread_task const&);

    /// All threads or one, since libgomp ends and restarts threads when the size of the team changes. `cost` counts
    /// additions; waking a team takes about as long as this many in packs.
    constexpr thread_team for_cost(double cost) const { return cost < 100000 ? alone() : *this; }
    constexpr thread_team alone() const { return {1, backend, start}; }

    /// Calls `work(thread, threads)` on each of at most `size` threads.
    template <class Work>
    void run(Work const& work) const {
        thread_task const task(&work);
        if (size == 1)
            task(0, 1);
        else
            start(backend, size, task);
    }
};

}  // namespace detail
}  // namespace isotach
