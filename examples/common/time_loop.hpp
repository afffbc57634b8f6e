// The time loop of an example, with its progress lines and its clock.
#pragma once

#include <chrono>
#include <cstdint>
#include <iostream>

namespace examples {

/// Calls `step(n)` for each `n` in [0, steps), reports every tenth of the way on standard error, and returns the
/// wall-clock seconds per step, or 0 without steps.
double time_loop(auto const& backend, std::int64_t steps, auto const& step) {
    std::chrono::duration<double> elapsed{};
    std::int64_t done = 0;
    for (int tenth = 1; tenth <= 10; ++tenth) {
        std::int64_t const stop = steps * tenth / 10;
        if (stop == done) continue;
        auto const start = std::chrono::steady_clock::now();
        for (; done < stop; ++done) step(done);
        backend.wait();
        elapsed += std::chrono::steady_clock::now() - start;
        std::cerr << "step " << done << " of " << steps << '\n';
    }
    return steps == 0 ? 0 : elapsed.count() / static_cast<double>(steps);
}

}  // namespace examples
