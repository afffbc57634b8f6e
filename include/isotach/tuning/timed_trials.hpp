// Choosing the fastest of some candidates from noisy timings. It is plain code, which tests drive with made-up times.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

namespace isotach::detail {

struct trial_result {
    std::size_t winner;
    double seconds, default_seconds;  // Medians, for one run.
};

struct timed_trials {
    static constexpr int rounds = 7;
    static constexpr double margin = 0.95;          // Of the default's time, which a winner must stay below.
    static constexpr int heats = 2;                 // The rounds in which all take part.
    static constexpr double hopeless = 1.3;         // Times the best run so far, for a candidate's own best.
    static constexpr double sample_seconds = 5e-4;  // Long against the clock and against waiting for a GPU.
    static constexpr int max_repeats = 64;
    static constexpr double failed = std::numeric_limits<double>::infinity();

    /// `measure(candidate, repeats)` gives the seconds that so many runs take, or `failed`. Candidate 0 is the default,
    /// and does not fail. Rounds interleave the candidates, so that a drift of the machine's speed favours none.
    static trial_result hold(std::size_t candidates, std::function<double(std::size_t, int)> const& measure) {
        // First runs load code and touch memory, and so do not count.
        std::vector<std::size_t> remaining;
        for (std::size_t n = 0; n < candidates; ++n)
            if (measure(n, 1) != failed) remaining.push_back(n);
        int const repeats = static_cast<int>(std::clamp(sample_seconds / measure(0, 1), 1.0, double{max_repeats}));

        std::vector<std::vector<double>> times(candidates);  // Each in rising order.
        for (int round = 1; round <= rounds; ++round) {
            double best = failed;
            for (std::size_t const n : remaining) {
                double const seconds = measure(n, repeats) / repeats;
                times[n].insert(std::upper_bound(times[n].begin(), times[n].end(), seconds), seconds);
                best = std::min(best, times[n].front());
            }
            std::erase_if(remaining, [&](std::size_t n) {
                return n != 0 && (times[n].back() == failed || (round >= heats && times[n].front() > hopeless * best));
            });
            // What a run leaves in the caches helps or hinders the next, so the neighbours change.
            std::reverse(remaining.begin(), remaining.end());
        }

        double const usual = times[0][rounds / 2];
        trial_result result{0, usual, usual};
        for (std::size_t const n : remaining)
            if (double const median = times[n][rounds / 2]; median < std::min(result.seconds, margin * usual))
                result = {n, median, usual};
        return result;
    }
};

}  // namespace isotach::detail
