// Timing candidates on a job's own arguments, which are afterwards ready for the real run.
// Every trial reads the values that this run will, so none meets an overflow or a trap that the model would not.
#pragma once

#include <isotach/tuning/saved_outputs.hpp>
#include <isotach/tuning/timed_trials.hpp>

#include <chrono>
#include <cstddef>
#include <functional>
#include <optional>

namespace isotach::detail {

/// A job's trials, without its type. `run` and `restore` may only queue their work.
struct trial_steps {
    std::function<void(std::size_t candidate)> run;
    std::function<void()> wait;
    std::function<void()> restore;  // Empty unless the job updates in place.

    /// Throws what candidate 0 throws. Any other that is refused only loses.
    trial_result hold(std::size_t candidates) const {
        wait();
        return timed_trials::hold(candidates, [&](std::size_t candidate, int repeats) {
            int const batch = restore ? 1 : repeats;
            double seconds = 0;
            for (int done = 0; done < repeats && seconds != timed_trials::failed; done += batch)
                seconds += measure(candidate, batch);
            return seconds;
        });
    }

private:
    double measure(std::size_t candidate, int runs) const {
        using clock = std::chrono::steady_clock;
        double seconds = timed_trials::failed;
        try {
            auto const start = clock::now();
            for (int n = 0; n < runs; ++n) run(candidate);
            wait();
            seconds = std::chrono::duration<double>(clock::now() - start).count();
        } catch (error const&) {
            if (candidate == 0) {
                undo();
                throw;
            }
        }
        undo();
        return seconds;
    }

    void undo() const {
        if (restore) restore();
        wait();
    }
};

template <class Backend, class Job>
trial_result hold_trials(Backend const& executor, Job const& work, std::size_t candidates,
                         std::function<void(std::size_t)> const& run) {
    trial_steps steps{run, [&] { wait_on(executor, work.site); }, nullptr};
    std::optional<saved_outputs<Backend, Job>> saved;
    if (work.in_place) steps.restore = [&copies = saved.emplace(executor, work)] { copies.restore(); };
    return steps.hold(candidates);
}

}  // namespace isotach::detail
